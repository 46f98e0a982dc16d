#include <filesystem>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <stressprim/results/errors.hpp>
#include <stressprim/results/files.hpp>

namespace stressprim::results {
namespace {

namespace fs = std::filesystem;

class Files : public testing::Test {
 protected:
  Files() { fs::create_directory(folder); }
  ~Files() override { fs::remove_all(folder); }

  static std::string content(const fs::path& path) { return read_file(path, 100); }
  [[nodiscard]] auto entries() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder = fs::path(testing::TempDir()) / ("stressprim-files-" + std::to_string(::getpid()));
  fs::path file = folder / "report";
};

TEST_F(Files, ReplacesAFileWholeAndKeepsItsPermissions) {
  write_file(file, "first, and longer");
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_hard_link(file, folder / "as a reader has it open");
  write_file(file, "second");
  EXPECT_EQ(content(file), "second");
  EXPECT_EQ(content(folder / "as a reader has it open"), "first, and longer");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(entries(), 2);
}

TEST_F(Files, WritesThroughALinkEvenIfItDangles) {
  fs::create_symlink("report", folder / "latest");
  write_file(folder / "latest", "first");
  write_file(folder / "latest", "second");
  EXPECT_TRUE(fs::is_symlink(folder / "latest"));
  EXPECT_EQ(content(file), "second");
}

TEST_F(Files, WritesIntoAPipe) {
  ASSERT_EQ(::mkfifo(file.c_str(), 0600), 0);
  const int reader = ::open(file.c_str(), O_RDONLY | O_NONBLOCK);
  write_file(file, "x");
  char received = 0;
  EXPECT_EQ(::read(reader, &received, 1), 1);
  ::close(reader);
  EXPECT_EQ(received, 'x');
  EXPECT_TRUE(fs::is_fifo(file));
}

TEST_F(Files, AppendsToAFileThatIsNamedByItsDescriptor) {
  write_file(file, "log;");
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_APPEND);
  write_file("/dev/fd/" + std::to_string(descriptor), "report");
  ::close(descriptor);
  EXPECT_EQ(content(file), "log;report");
}

TEST_F(Files, FindsAnUnwritableTargetAndLeavesNothingBehind) {
  check_writable(file);
  EXPECT_EQ(entries(), 0);
  EXPECT_THROW(check_writable(folder), OutputError);
  EXPECT_THROW(check_writable(folder / "absent/report"), OutputError);
  fs::create_symlink("report", file);
  EXPECT_THROW(check_writable(file), OutputError);
}

TEST_F(Files, RefusesToReadAFolderOrTooMuch) {
  write_file(file, std::string(101, 'x'));
  EXPECT_THROW(content(file), InputError);
  EXPECT_THROW(content(folder), InputError);
}

}  // namespace
}  // namespace stressprim::results
