#include "cementite/parallel/fabric/traffic.hpp"

#include "support/files.hpp"
#include "support/mutate.hpp"

namespace cementite::test {
namespace {

const std::string header =
    "id,test,source,destination,iterations,from,to,way,method,size,comment\n";
const std::string clean = header +
                          "0,bandwidth,0,1,4,device,device,write,ce,2097152,Up, and away\n"
                          "0,latency,1,0,40000,egm,ignored,ignored,ignored,ignored,\n"
                          "1,bandwidth,2,2,16,egm,multicast,write,multicast,536870912,say \"hi\"\n";

TrafficPattern parsed(const std::string& text) { return parse_traffic(text, "t.csv", 3); }

class Traffic : public testing::Test {
 protected:
  void SetUp() override {
    try {
      parsed(clean);
    } catch (const InputError& error) {
      ASSERT_NE(std::string(error.what()).find("libcsv-dev"), std::string::npos) << error.what();
      GTEST_SKIP() << error.what();
    }
  }
};

TEST_F(Traffic, FieldsMeanWhatTheySay) {
  const TrafficPattern expected{{0, {0, 1, CopyMethod::ce, true, 2 << 20, 4}, "Up, and away"},
                                {0,
                                 {.source = 1,
                                  .method = CopyMethod::latency,
                                  .write = false,
                                  .iterations = 40000,
                                  .source_memory = FabricMemory::egm}},
                                {1,
                                 {2, 2, CopyMethod::multicast, true, 512 << 20, 16,
                                  FabricMemory::egm, FabricMemory::multicast},
                                 "say \"hi\""}};
  EXPECT_TRUE(parsed(clean) == expected);
  EXPECT_TRUE(parse_traffic(header + "0,bandwidth,0,0,default,device,device,read,sm,default", "", 1,
                            {7, 3})[0]
                  .copy == (FabricCopy{0, 0, CopyMethod::sm, false, 7, 3}));
}

TEST_F(Traffic, AWrittenFileReadsBack) {
  const test::ScratchFolder folder;
  write_traffic(folder.path() / "t.csv", parsed(clean));
  EXPECT_TRUE(read_traffic(folder.path() / "t.csv", 3) == parsed(clean));
}

TEST_F(Traffic, ItReadsTheSameHoweverItWasSaved) {
  for (const char* text :
       {"\xEF\xBB\xBF\"id\",\"test\",,,,,,,,,,,\r\n"
        "\"0\",\"Bandwidth\",0,1,4,DEVICE,device,Write,CE,2M,\"Up, and away\",,\r\n,,,,,,,,,,,,\r\n"
        "0,latency,1,0,default,egm,,,,,,,\r\n"
        "1,bandwidth,2,2,default,egm,multicast,write,mc,default,\"say \"\"hi\"\"\",,\r\n",
        "\rmy titles\r 0 , bandwidth ,\t0, 1, 4, device, device, write, ce, 2048 k, Up, and away "
        "\r\r"
        "0, latency, 1, 0, 40000, egm\r1, bandwidth, 2, 2, 16, egm, multicast, write, mc, 512m, "
        "say \"hi\""}) {
    EXPECT_TRUE(parsed(text) == parsed(clean)) << text;
  }
}

TEST_F(Traffic, ItReadsASpreadsheetsUnicodeText) {
  const std::u16string_view saved =
      u"\uFEFFid\ttest\r\n0\tlatency\t0\t1\t2000\tegm\t\t\t\t\t\u00e4 \U0001F600,1\r\n";
  const test::ScratchFolder folder;
  put_file(folder.path() / "t.txt",
           {reinterpret_cast<const char*>(saved.data()), 2 * saved.size()});
  EXPECT_TRUE(read_traffic(folder.path() / "t.txt", 3) ==
              parsed(header + "0,latency,0,1,2000,egm,,,,,\u00e4 \U0001F600,1"));
}

TEST_F(Traffic, TitlesGiveTheSeparatorAndTheOrder) {
  const std::string plain = "0,bandwidth,2,1,4,device,egm,write,ce,64,\n";
  for (const char separator : {',', ';', '\t'}) {
    std::string text =
        "id,test,Destination Rank,src,iterations,size,source memory,dst mem,way,method,comment\n"
        "0,bandwidth,1,2,4,64,device,egm,write,ce,\n";
    std::ranges::replace(text, ',', separator);
    EXPECT_TRUE(parsed(text) == parsed(header + plain)) << text;
  }
}

TEST_F(Traffic, ErrorsNameTheLineAndTheCause) {
  const std::string start = "0,bandwidth,0,1,4,device,device,";
  const std::pair<std::string, std::string> cases[] = {
      {"", "1: the file has no copy"},
      {"0;bandwidth;0;1;4;device;device;write;ce;1k", "2: the fields have another separator"},
      {"\"0\";\"bandwidth\"", "2: text follows a closing quote"},
      {start + "write,ce,5.37E+08", "2: the size '5.37E+08' has been rounded"},
      {start + "write,ce,0-4000000000", "is no whole number"},
      {start + "write,ce,4000000000g", "is too large"},
      {start + "write,ce,0", "from 1 byte"},
      {start + "write,ce", "field 10, the size, is missing"},
      {start + "push,ce,1", "'push' is none of write, read"},
      {start + "write,multicast,16", "go together"},
      {start + "write,ce,1,\"open\n\n", "2: a quote is never closed"},
      {start + "write,ce,1,\"a\" b\n" + start + "write,ce,1,\"c\"", "2: text follows a closing"},
      {start + "write,sm,1,\"two\nlines\"\n\n0,latency,2,0,2000,device",
       "5: rank 0 would run two kernels"},
      {start + "write,ce,1\n2,latency,0,1,2000,device", "3: the id is 2 where 1 comes next"},
      {"0,latency,0,3,2000,device", "2: there is no rank 3"},
      {"0,latency,-1,0,2000,device", "source rank '-1'"},
      {"0,latency,0,1,4000000000,device", "is too large"},
      {"0,latency,0,1,100,device", "from 1024"}};
  for (const auto& one : cases)
    expect_error<InputError>([&] { parsed(header + one.first); }, {"t.csv:", one.second});
  expect_error<InputError>([] { parsed(clean.substr(header.size())); },
                           {"t.csv:1: the first line must be a header"});
  expect_error<InputError>([] { parsed(std::string("PK\3\4\24\0", 6)); }, {"workbook"});
}

TEST_F(Traffic, CommentsStayTextInASpreadsheet) {
  TrafficPattern traffic = parsed(clean);
  traffic.resize(1);
  for (const auto& [comment, field] : {std::pair("=1+1", "'=1+1"),
                                       {"@A1", "'@A1"},
                                       {" -2", "' -2"},
                                       {"'+3", "''+3"},
                                       {"'tis", "'tis"},
                                       {"a;=1", "\"a;=1\""},
                                       {"x\n=1", "\"x\n=1\""}}) {
    traffic[0].comment = comment;
    const std::string written = to_csv(traffic, {{{}, 12.5, ""}});
    EXPECT_TRUE(written.ends_with(detail::text(",2097152,", field, ",12.5\n"))) << written;
    EXPECT_TRUE(parsed(written) == traffic) << written;
  }
}

TEST_F(Traffic, MutantsAreRefusedOrWrittenBackTheSame) {
  fuzz({clean, to_csv(parsed(clean), std::vector<CopyResult>(3))},
       {",", "\"", "\"\"", "\n", "\r", " ", "=", "'", "1", "g", "default", "4000000000",
        "99999999999999999999"},
       "t.csv", [](const std::string& text) {
         const TrafficPattern traffic = parsed(text);
         EXPECT_NO_THROW(EXPECT_TRUE(parsed(to_csv(traffic)) == traffic) << text) << text;
       });
}

}  // namespace
}  // namespace cementite::test
