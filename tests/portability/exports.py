"""exports.py NM BUILD: each library exports only its public names, so none can clash with a program's own."""

import re
import subprocess
import sys
from pathlib import Path

NM, BUILD = sys.argv[1], Path(sys.argv[2])


def like(*patterns):
    return re.compile("|".join(patterns)).fullmatch


def in_headers(*headers):
    text = "".join((BUILD / "include" / header).read_text() for header in headers)
    return set(re.findall(r"\w+", text)).__contains__


MPI = r"P?MPIX?_\w+|p?mpix?_\w+|__(tutti_)?mpi_\w+_MOD_\w+"
OLD_SHMEM = r"p?(_?(my_pe|num_pes)|start_pes|shp(alloc|clmove|deallc)|sh(malloc|free|realloc|memalign))_*"

# A vendor's own prefixes are part of its ABI.
MPICH = like(MPI, r"MPIR_\w+", r"p?mpir_\w+", r"mpi(priv|fcmb)\w_")
OPEN_MPI = like(MPI, r"ompi_\w+", r"OMPI_C_MPI_\w+", r"_ZN3MPI\w+")

PUBLIC = {
    "libtutti.so.0": like(r"tutti_\w+"),
    "libmpi_abi.so.1": in_headers("mpi.h", "mpif.h"),
    "libmpifort_abi.so.1": like(MPI, r"tutti_\w+"),
    "libshmem.so.1": like(r"p?shmem_\w+", r"P?SHMEM_\w+", f"(?i:{OLD_SHMEM})"),
    "tutti/mpich/libmpi.so.12": MPICH,
    "tutti/mpich/libmpifort.so.12": MPICH,
    "tutti/openmpi/libmpi.so.40": OPEN_MPI,
    "tutti/openmpi/libmpi_cxx.so.40": OPEN_MPI,
    "tutti/openmpi/libmpi_mpifh.so.40": OPEN_MPI,
    "tutti/libtutti_audit.so": like(r"la_\w+"),
    "tutti/libtutti_binding.so": like("binding_module"),
    "tutti/libtutti_hydra.so": like("execvp", "listen"),
    "tutti/libtutti_dat.so": like("dat_provider_(init|fini)"),
    **{f"tutti/tap/{name}.so": like("tutti_taps", MPI) for name in ("standard", "mpich", "openmpi")},
    "tutti/tap/shmem.so": like("tutti_taps", r"shmem_\w+", OLD_SHMEM),
}

libraries = [path for path in (BUILD / "lib").rglob("*.so*") if not path.is_symlink()]
assert BUILD / "lib/libtutti.so.0" in libraries, libraries
complaints = []
for library in libraries:
    name = str(library.relative_to(BUILD / "lib"))
    command = [NM, "--dynamic", "--defined-only", "--format=just-symbols", library]
    symbols = subprocess.check_output(command, text=True).split()
    assert symbols, name
    if name not in PUBLIC:
        complaints.append(f"{name} is new: say in {Path(__file__).name} which of its names are public")
    elif private := [symbol for symbol in symbols if not PUBLIC[name](symbol.removeprefix("__odr_asan."))]:
        complaints.append(f"{name} exports {' '.join(private)}")
sys.exit("\n".join(complaints) or None)
