"""Input as it arrives: compressed, packed, piped or endless."""

import bz2
import gzip
import io
import json
import lzma
import subprocess
import tarfile
import zipfile

import pytest

TRACE = ("cache", "trace", "--impl", "core-lru", "--threads", 1, "--repetitions", 1)
KEYS = "".join(f"key{number * number % 101}\n" for number in range(300)).encode()


def zstd(data, *options):
    return subprocess.run(["zstd", "-c", *options], input=data, capture_output=True, check=True).stdout


# With how far from the end of a member its checksum lies.
COMPRESSIONS = {"gzip": (gzip.compress, 6), "bzip2": (bz2.compress, 3), "xz": (lzma.compress, 28), "zstd": (zstd, 2)}


def case_id(stressprim, content):
    (stressprim.folder / "trace").write_bytes(content)
    return stressprim.report("run", *TRACE, "--input", "trace")["cases"][0]["id"]


def refusal(stressprim, content, *options):
    (stressprim.folder / "trace").write_bytes(content)
    return stressprim("run", *TRACE, "--input", "trace", *options, exit=2).stderr


@pytest.mark.parametrize("name", COMPRESSIONS)
def test_compressed_files_may_be_joined_padded_and_compressed_again(stressprim, name):
    pack, _ = COMPRESSIONS[name]
    plain = case_id(stressprim, KEYS)
    for content in (pack(KEYS), pack(b"") + pack(KEYS[:99]) + pack(KEYS[99:]) + bytes(512), gzip.compress(pack(KEYS))):
        assert case_id(stressprim, content) == plain
    assert "the file is empty" in refusal(stressprim, pack(b""))


@pytest.mark.parametrize("name", COMPRESSIONS)
def test_damage_is_found_wherever_it_is(stressprim, name):
    pack, checksum = COMPRESSIONS[name]
    whole = pack(KEYS)
    flipped = bytearray(whole)
    flipped[-checksum] ^= 1
    for content in (flipped, whole[:-1], whole + whole[:1], whole + whole[:12], whole + whole[:-1], whole + b"key1\n"):
        assert f"truncated or damaged ({name}" in refusal(stressprim, content)


def test_a_changed_key_in_a_stored_gzip_member_is_found(stressprim):
    assert "damaged" in refusal(stressprim, gzip.compress(KEYS, 0).replace(b"key4\n", b"key5\n", 1))


def test_zstd_with_the_longest_window_or_a_skippable_frame(stressprim):
    plain = case_id(stressprim, KEYS)
    assert case_id(stressprim, zstd(KEYS, "--long=31")) == plain
    assert case_id(stressprim, b"\x50\x2a\x4d\x18\x04\0\0\0size" + zstd(KEYS)) == plain


def zipped(data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("keys", data)
    return packed.getvalue()


def tarred(data, layout):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz", format=layout) as archive:
        member = tarfile.TarInfo("keys")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


@pytest.mark.parametrize("options", [(), ("--set", "format=int32-be")])
@pytest.mark.parametrize("content, cause", [
    (zipped(KEYS), "a zip archive"), (tarred(KEYS, tarfile.GNU_FORMAT), "a tar archive"),
    (tarred(KEYS, tarfile.PAX_FORMAT), "a tar archive")], ids=["zip", "gnu-tar", "pax-tar"])
def test_an_archive_is_named(stressprim, content, cause, options):
    error = refusal(stressprim, content, *options)
    assert cause in error and "oracle-general" not in error


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_is_named(stressprim, encoding):
    error = refusal(stressprim, ("\ufeff" + KEYS.decode()).encode(encoding))
    assert "UTF-16" in error and "oracle-general" not in error


def test_a_trace_without_requests_is_refused(stressprim):
    assert "no requests" in refusal(stressprim, b"\n*\n")
    assert "no requests" in refusal(stressprim, b"op,key\n", "--set", "column=key")


def test_a_pipe_serves_several_parses(stressprim):
    table = "".join(f"{row % 3},{row % 5},{'x' * 100}\n" for row in range(5000))
    cases = stressprim.report("run", *TRACE, "--input", "-", "--set", "column=1,2", input=table)["cases"]
    assert [(case["counters"]["hits"], case["counters"]["misses"]) for case in cases] == [(4997, 3), (4995, 5)]


def test_both_sides_of_a_gate_get_all_of_a_pipe(stressprim):
    keys = b"".join(b"%0100d\n" % key for key in range(3000))
    arguments = (*TRACE[:-2], "--input", "-", "--budget", "20ms")
    report = stressprim.report("gate", stressprim.path, stressprim.path, *arguments, input=keys, exit=None)
    assert [case["id"] for case in report["cases"]] == [case_id(stressprim, keys)]


READERS = [("run", *TRACE, "--input"), ("run", "lazy-config", "--input"), ("run", "--suite"), ("replay",), ("merge",),
           ("export", "--format", "csv")]


def bytes_taken(stressprim, arguments, block):
    """Writes `block` to the command again and again until it leaves, or 64 MiB have gone."""
    taken = 0
    command = stressprim.command(*arguments)
    with subprocess.Popen(command, cwd=stressprim.folder, stdin=subprocess.PIPE, bufsize=0) as run:
        with pytest.raises(BrokenPipeError):
            while taken < 64 << 20:
                taken += run.stdin.write(block)
    assert run.returncode == 2
    return taken


@pytest.mark.parametrize("reader", READERS, ids=lambda reader: " ".join(reader[:2]))
def test_endless_zeros_are_refused_at_once(stressprim, reader):
    assert "/dev/zero" in stressprim(*reader, "/dev/zero", exit=2).stderr
    assert bytes_taken(stressprim, (*reader, "/dev/stdin"), bytes(4096)) < 2 << 20


def test_endless_text_is_refused_at_the_first_limit(stressprim):
    assert bytes_taken(stressprim, ("run", "lazy-config", "--input", "-"), b"x\n" * 2048) < 2 << 20
    open_quote = b'"1' + b",2\n" * 2048
    assert bytes_taken(stressprim, ("run", *TRACE, "--set", "column=1", "--input", "-"), open_quote) < 2 << 20
    assert "device" in stressprim("run", *TRACE, "--set", "format=int32-be", "--input", "/dev/zero", exit=2).stderr


@pytest.mark.parametrize("context, warned", [
    *[({"library_version": version}, True) for version in ("", None, 1.9, "v0.0.0", "3fd1e6a7", "2025.01.02", "v1")],
    ({"library_version": "v1.8.5"}, False), ({"library_version": "1.9.5"}, False), ({}, False)])
def test_an_unknown_version_of_google_benchmark_is_warned_of(stressprim, context, warned):
    row = {"name": "a/threads:4", "threads": 4, "iterations": 1, "real_time": 8, "cpu_time": 8}
    (stressprim.folder / "a.json").write_text(json.dumps({"context": context, "benchmarks": [row]}))
    assert ("version is unknown" in stressprim("compare", "a.json", "a.json", exit=4).stdout) == warned
    assert ("version is unknown" in stressprim("export", "a.json", "--format", "bencher").stderr) == warned
