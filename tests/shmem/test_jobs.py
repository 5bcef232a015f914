"""Whole jobs: how they end, what they say, and how they are built."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD

HERE = Path(__file__).parent
AT = "0x[0-9a-f]+"

MISTAKES = {
    "early": "shmem_long_p: called before shmem_init",
    "late": "shmem_long_atomic_inc: called after shmem_finalize",
    "level": "shmem_init_thread: requested is 9, which is not a SHMEM_THREAD_ level",
    "pe": "shmem_long_p: pe is 2, but the PEs are 0 to 1",
    "negative_pe": "shmem_size_g: pe is -1, but the PEs are 0 to 1",
    "team_pe": "shmem_ctx_long_atomic_inc: pe is 1, but the PEs of the context's team are 0 to 0",
    "context": "shmem_ctx_putmem: ctx is SHMEM_CTX_INVALID",
    "options": "shmem_ctx_create: options is 0x40, which is not",
    "default_context": "shmem_ctx_destroy: ctx is SHMEM_CTX_DEFAULT, which cannot",
    "private_dest": f"shmem_put64_nbi: dest is {AT}, which is not symmetric",
    "private_source": f"shmem_long_iget: source is {AT}, which is not symmetric",
    "null_source": "shmem_long_put: source is a null pointer",
    "constant": f"shmem_long_atomic_set: dest is {AT}, which is a constant",
    "overrun": f"shmem_putmem: dest is {AT}, from where {2**40} bytes run past the end",
    "overflow": f"shmem_long_get: nelems is {2**61}, which is more than memory can hold",
    "stride": "shmem_long_ibput: dst is 1, but must be at least 2",
    "far_stride": f"shmem_long_iput: dst is {2**58}, and 65 such strides are more than",
    "misaligned": f"shmem_int_atomic_fetch_add: dest is {AT}, which is not aligned to 4 bytes",
    "sig_op": "shmem_putmem_signal: sig_op is 9, which is neither",
    "cmp": "shmem_long_wait_until: cmp is 9, which is not a SHMEM_CMP_ constant",
    "private_ivar": f"shmem_long_wait_until: ivar is {AT}, which is not symmetric",
    "quiet": "shmem_pe_quiet: one of target_pes is 9, but the PEs are 0 to 1",
    "not_held": f"shmem_clear_lock: lock is {AT}, which this PE does not hold",
    "held": f"shmem_set_lock: lock is {AT}, which this PE holds already",
    "dirty_lock": f"shmem_set_lock: lock is {AT}, which was not 0 before its first use",
}


def run(*command, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def job(program, *arguments, **variables):
    return run(BUILD / "bin/oshrun", "-np", "2", BUILD / "tests/bin" / program, *arguments, **variables)


class Endings(unittest.TestCase):
    def test_mistakes(self):
        for name, message in MISTAKES.items():
            with self.subTest(name):
                result = job("shmem_mistakes", name)
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, message)

    def test_one_pe_ends_the_job(self):
        for how, given, status in (("global", 0, 0), ("global", 7, 7), ("global", 256, 1), ("exit", 3, 3)):
            with self.subTest(how=how, given=given):
                result = job("shmem_lifetime", how, str(given))
                self.assertEqual((result.returncode, result.stdout.strip()), (status, "last words"))
                self.assertTrue(status == 0 or f"status {given}" in result.stderr, result.stderr)


class Variables(unittest.TestCase):
    def test_version_is_printed_once(self):
        self.assertEqual(job("shmem_lifetime", "repeat", SMA_VERSION="").stderr.count("OpenSHMEM 1.6"), 1)

    def test_info(self):
        result = job(
            "shmem_lifetime", "Ss", SHMEM_INFO="1", SHMEM_SYMMETRIC_SIZE=".5mb", SMA_SYMMETRIC_SIZE="x"
        )
        self.assertEqual(result.returncode, 0)
        self.assertIn("SHMEM_SYMMETRIC_SIZE (.5mb)", result.stderr)

    def test_bad_size(self):
        for size in ("-1", "big", "3x"):
            result = job("shmem_lifetime", "Ss", SMA_SYMMETRIC_SIZE=size)
            self.assertEqual(result.returncode, 1)
            self.assertIn(f"SMA_SYMMETRIC_SIZE is '{size}'", result.stderr)


class Building(unittest.TestCase):
    def test_cxx(self):
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "overloads"
            flags = ["-Wall", "-pedantic", "-Werror", *os.environ["PROGRAM_FLAGS"].split()]
            built = run(BUILD / "bin/oshc++", *flags, HERE / "overloads.cpp", "-o", program)
            self.assertEqual(built.returncode, 0, built.stderr)
            result = job(program)
            self.assertEqual(result.returncode, 0, result.stderr)

    def test_header_suits_older_c(self):
        flags = ["-std=c89", "-Wno-long-long", "-pedantic", "-Werror", "-fsyntax-only", "-xc"]
        result = run(BUILD / "bin/oshcc", *flags, BUILD / "include/mpp/pshmem.h")
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_fortran_compiler_is_a_setting(self):
        shown = run(BUILD / "bin/oshfort", "-show", "a.f90", TUTTI_FC="other -g").stdout
        self.assertRegex(shown, "^other -g -I.* -fcray-pointer .*a.f90 .* -lshmem")

    def test_every_declared_name_is_exported(self):
        declared = re.findall(r"[ *]p(\w+)\(.*;", (BUILD / "include/pshmem.h").read_text())
        symbols = run("nm", "-D", "--defined-only", BUILD / "lib/libshmem.so.1").stdout.splitlines()
        kinds = {name: kind for _, kind, name in map(str.split, symbols)}
        self.assertGreater(len(declared), 1500)
        self.assertEqual([n for n in declared if (kinds.get(n), kinds.get("p" + n)) != ("W", "T")], [])
