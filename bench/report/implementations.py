"""What is measured: Tutti through each ABI and face, each configuration of each peer, and the bare loops."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cases import Case

PEERS = {"openmpi": "Open MPI", "mpich": "MPICH", "mvapich": "MVAPICH", "impi": "Intel MPI"}


@dataclass(frozen=True)
class Implementation:
    name: str
    launcher: str  # "tutti", "floor" or one of PEERS
    library: str  # what the program is built against, from the same choice
    settings: str = ""  # NAME=value words for the environment
    when_roomy: str = ""  # more of them, for when each rank has a CPU
    when_crowded: str = ""  # and for when not
    face: str = "mpi"  # whose program it runs
    hosts: int = 1
    cases: tuple[str, ...] = ("*",)  # those that its settings bear on

    @property
    def is_peer(self) -> bool:
        return self.launcher in PEERS

    @property
    def is_default(self) -> bool:
        return self.name.endswith("-default")

    def runs(self, case: Case) -> bool:
        if (self.face, self.hosts) != (case.face, case.hosts):
            return False
        if not case.has_peers:
            return self.name == "tutti"
        if case.is_gauge:
            return self.name == "tutti" or self.is_default
        if self.is_default and case.ranks > 16:  # those that never yield would take minutes
            return False
        if case.ranks > 32:  # only the peer that starts soonest on 16 ranks
            return self.name in ("tutti", "openmpi")
        return any(map(case.matches, self.cases))

    def variant(self, name: str, settings: str = "", *cases: str) -> Implementation:
        return replace(self, name=name, settings=f"{self.settings} {settings}", cases=cases or self.cases)


TUTTI = Implementation("tutti", "tutti", "tutti")
TUTTI_MPICH = replace(TUTTI, name="tutti-mpich", library="mpich")
TUTTI_OPENMPI = replace(TUTTI, name="tutti-openmpi", library="openmpi")
FLOOR = Implementation("floor", "floor", "floor", face="floor")

ANY_OPENMPI = Implementation(
    "openmpi",
    "openmpi",
    "openmpi",
    settings="UCX_MEM_EVENTS=no OMPI_MCA_btl=^ofi",  # each saves a long pause at the start or the end
    when_roomy="PRTE_MCA_hwloc_default_binding_policy=core",
    when_crowded="PRTE_MCA_hwloc_default_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1",
)
# Open MPI declines UCX unless it is told that shared memory or TCP will do.
ANY_UCX = "OMPI_MCA_opal_common_ucx_tls=any OMPI_MCA_opal_common_ucx_devices=any"
OPENMPI = ANY_OPENMPI.variant("openmpi", "OMPI_MCA_pml=ob1 OMPI_MCA_osc=^ucx")
OPENMPI_UCX = ANY_OPENMPI.variant("openmpi-ucx", f"OMPI_MCA_pml=ucx {ANY_UCX}")
OSHMEM = replace(ANY_OPENMPI.variant("oshmem", ANY_UCX), face="shmem")

# MPICH never yields, but can be told to sleep when it finds nothing to do. MVAPICH has no such setting.
THROTTLE = "MPIR_CVAR_CH4_PROGRESS_THROTTLE=1 MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=16"
MPICH = Implementation("mpich", "mpich", "mpich", "UCX_MEM_EVENTS=no", "HYDRA_BINDING=core", THROTTLE)
MVAPICH = Implementation("mvapich", "mvapich", "mvapich", "UCX_MEM_EVENTS=no")
IMPI = Implementation(
    "impi", "impi", "impi", "I_MPI_FABRICS=shm", when_crowded="I_MPI_THREAD_YIELD=2 I_MPI_SPIN_COUNT=1"
)
DEFAULTS = [Implementation(f"{name}-default", name, name) for name in PEERS]

# A call of each kind that an ABI has to translate: handles, statuses, arrays of them, callbacks.
THROUGH_EACH_ABI = (
    *(
        "latency",
        "message rate",
        "halo/8",
        "halo/8/persistent",
        "posted/1500",
        "strided/100/live",
        "own rank",
    ),
    *(
        "barrier",
        "allreduce/8",
        "bcast/8",
        "alltoallw/8",
        "iallreduce/8",
        "allreduce/8/persistent",
        "user_sum/16",
    ),
    *("dup", "put/8/mapped", "get/8/mapped", "fetch-add/mapped", "pingpong/8/multiple"),
)


def with_romio_hints(peer: Implementation) -> Iterator[Implementation]:
    """Every rank aggregates, or, where the pieces are long, none does."""
    for hints, cases in ("aggregated", ["files"]), ("independent", ["*-all/4k", "*-all/200k"]):
        yield peer.variant(f"{peer.name}-{hints}", f"ROMIO_HINTS=REPORT/{hints}.hints", *cases)


def one_host() -> Iterator[Implementation]:
    yield TUTTI
    for abi in TUTTI_MPICH, TUTTI_OPENMPI:
        yield replace(abi, cases=THROUGH_EACH_ABI)
    yield from (OPENMPI, OPENMPI_UCX, MPICH, MVAPICH, IMPI)
    yield OPENMPI.variant(
        "openmpi-copy", "OMPI_MCA_smsc=^cma", "messages", "collectives", "crowded", "windows"
    )
    yield OPENMPI.variant(
        "openmpi-rdma", "OMPI_MCA_osc=rdma OMPI_MCA_osc_rdma_acc_single_intrinsic=1", "windows"
    )
    yield OPENMPI_UCX.variant(
        "openmpi-osc-ucx", "OMPI_MCA_osc=ucx OMPI_MCA_osc_ucx_acc_single_intrinsic=1", "windows"
    )
    yield MPICH.variant("mpich-ofi", "MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=tcp", "windows")
    yield OPENMPI.variant("openmpi-individual", "OMPI_MCA_io=ompio OMPI_MCA_fcoll=individual", "files")
    yield OPENMPI.variant(
        "openmpi-aggregated", "OMPI_MCA_io=ompio OMPI_MCA_io_ompio_num_aggregators=2", "files"
    )
    yield (romio := OPENMPI.variant("openmpi-romio", "OMPI_MCA_io=romio341", "files"))
    for peer in romio, MPICH, IMPI:
        yield from with_romio_hints(peer)
    yield from DEFAULTS


def two_hosts() -> Iterator[Implementation]:
    """The program gives each host its CPUs, so no launcher is to bind."""
    ofi = "MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=tcp"
    ucx = "UCX_TLS=tcp,self,sm UCX_NET_DEVICES=eth0"
    ucx_large = f"{ucx} UCX_TCP_TX_SEG_SIZE=64k UCX_TCP_RX_SEG_SIZE=256k UCX_RNDV_THRESH=1M"
    tcp_large = "OMPI_MCA_btl_tcp_eager_limit=1048576 OMPI_MCA_btl_tcp_max_send_size=16777216"
    long = ("network bandwidth", "network streams", "hosts:*/live*")
    for each in (
        TUTTI,
        TUTTI.variant("tutti-new-ucx", "LD_LIBRARY_PATH=NEW_UCX/lib"),
        (tcp := OPENMPI.variant("openmpi", "OMPI_MCA_btl=self,sm,tcp")),
        tcp.variant("openmpi-eager", tcp_large, *long),
        OPENMPI_UCX.variant("openmpi-ucx", ucx),
        OPENMPI_UCX.variant("openmpi-ucx-eager", ucx_large, *long),
        MPICH.variant("mpich", ucx),
        MPICH.variant("mpich-ofi", ofi),
        MVAPICH.variant("mvapich", ucx),
        IMPI.variant("impi", "I_MPI_FABRICS=shm:ofi FI_PROVIDER=tcp I_MPI_PIN=off"),
    ):
        yield replace(each, hosts=2, when_roomy="")


def other_faces() -> Iterator[Implementation]:
    yield replace(TUTTI, name="tutti-shmem", face="shmem")
    yield replace(TUTTI, name="tutti-dat", face="dat")
    yield OSHMEM
    yield OSHMEM.variant("oshmem-copy", "UCX_TLS=self,sysv,posix")  # CMA costs a short get a system call
    yield OSHMEM.variant("oshmem-ob1", "OMPI_MCA_pml=ob1", "team collectives")
    yield OSHMEM.variant("oshmem-basic", "OMPI_MCA_scoll=basic UCX_TLS=self,sysv,posix", "shmem:fcollect/*")
    for each in TUTTI, TUTTI_MPICH, TUTTI_OPENMPI, OPENMPI, MPICH:
        yield replace(each, face="fortran")
    for each in replace(TUTTI_MPICH, name="tutti"), TUTTI_OPENMPI, OPENMPI, OPENMPI_UCX, MPICH:
        yield replace(each, face="python")
    yield replace(TUTTI, face="programs")
    for each in OPENMPI, OPENMPI_UCX, MPICH, MVAPICH, IMPI, *DEFAULTS:
        of_its_abi = ("HPCC", "LAMMPS") if each.library == "openmpi" else ("IMB", "OSU")
        yield replace(each, face="programs", cases=of_its_abi)


# For any case, the first of Tutti's that runs it is the one that is judged.
IMPLEMENTATIONS = [*one_host(), FLOOR, *two_hosts(), *other_faces()]
PEER_NAMES = {each.name for each in IMPLEMENTATIONS if each.is_peer}


def twin_name(implementation: Implementation, twin: str) -> str:
    return f"{implementation.name}:{twin}"


def entries(implementation: Implementation, case: Case) -> dict[str, str]:
    """What it enters for the case: for each contestant, the name that its program takes."""
    entered = {implementation.name: case.name} if implementation.runs(case) else {}
    if (implementation is FLOOR and case.hosts == 1) or (
        entered and implementation.name == "tutti" and case.hosts > 1
    ):
        entered |= {loop: loop for loop, _ in case.floors}  # the socket is a kernel of the MPI program
    if implementation.runs(case) if case.face == "fortran" else implementation is TUTTI:
        entered |= {twin_name(implementation, twin): twin for twin in case.twins}
    return entered
