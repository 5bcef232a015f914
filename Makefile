# Short commands over CMake. Each first installs the Debian or Ubuntu packages that it needs and that are missing.
#
#   make                      build in build/, which has the shape of an installation
#   make run                  run the example on every CPU
#   make test                 run the tests; ARGS goes to ctest, as in ARGS="-R coll"
#   make test-hosts           run the suites again on two and three test hosts, and under prterun and Slurm
#   make sanitize             run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
#   make test-races           run the tests that have threads under ThreadSanitizer
#   make storm                run a random program of everything for 30 minutes on each transport
#   make fuzz                 run libFuzzer on each of our parsers for two minutes; this and storm take SECONDS=N
#   make test-builds          run the core tests built with Clang, and without the optional parts
#   make test-cpus            run the core tests on an emulated x86-64 without AVX, and on aarch64
#   make install PREFIX=DIR   install
#   make deb                  make a Debian package in build/
#   make dist                 make a source tarball of the last commit in build/
#   make test-release         build, install and use that tarball, and a clone
#   make programs             run programs that were built for Open MPI and MPICH on Tutti
#   make bench                time Tutti beside other implementations; see ARGS=--help
#   make lint                 check the format and run the static checkers
#   make clean                remove what was built

PREFIX ?= /usr/local
CTEST = ctest --output-on-failure --no-tests=error

.PHONY: all run test test-hosts sanitize test-races storm fuzz test-builds test-cpus
.PHONY: install deb dist test-release programs bench lint clean
.NOTPARALLEL:

# $(call build,PURPOSES,FOLDER,CMAKE OPTIONS[,TARGETS])
define build
@scripts/install-packages build $(1)
@cmake -S . -B $(2) -G Ninja --log-level=WARNING $(3)
@cmake --build $(2) $(if $(4),--target $(4))
endef

all:
	$(call build,,build,-DBUILD_TESTING=OFF)

run: all
	build/bin/mpiexec -n $$(nproc) build/examples/poisson

test:
	$(call build,test,build,-DBUILD_TESTING=ON)
	$(CTEST) --test-dir build $(ARGS)
	@scripts/with-hosts 1 true || true # it says so if the tests on hosts had to be skipped

test-hosts:
	$(call build,test slurm,build,-DBUILD_TESTING=ON)
	PRTERUN=$$(scripts/conda-prefix openmpi)/bin/prterun $(CTEST) --test-dir build -C hosts -L hosts $(ARGS)

# Up to GCC 13, the leak checker can crash on the thread-local storage of a library that was loaded late.
sanitize: export ASAN_OPTIONS ?= intercept_tls_get_addr=0
sanitize:
	$(call build,test,build-sanitize,-DBUILD_TESTING=ON -DTUTTI_SANITIZE=ON)
	$(CTEST) --test-dir build-sanitize --label-exclude heavy $(ARGS)

# Warnings are off, since GCC has one for each fence, which ThreadSanitizer cannot follow.
test-races: export TSAN_OPTIONS ?= halt_on_error=1 history_size=7 suppressions=$(CURDIR)/tests/races.supp
test-races:
	$(call build,test,build-races,-DBUILD_TESTING=ON -DCMAKE_BUILD_TYPE=None \
	       -DCMAKE_C_FLAGS="-O1 -g1 -w -fsanitize=thread",threaded_tests)
	$(CTEST) --test-dir build-races --label-regex threads $(ARGS)

storm:
	$(call build,test,build,-DBUILD_TESTING=ON,mpiexec storm)
	@tests/storm/run build $(or $(SECONDS),1800) $(SEED)

fuzz:
	$(call build,test fuzz,build-fuzz,-DBUILD_TESTING=ON -DCMAKE_C_COMPILER=clang -DTUTTI_SANITIZE=ON \
	       -DTUTTI_FUZZ=ON -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link,fuzzers)
	@tests/fuzz/run build-fuzz $(or $(SECONDS),120) $(ARGS)

test-builds:
	@scripts/portability clang minimal

test-cpus:
	@scripts/portability old-cpu aarch64

# Not every shell expands the tilde in PREFIX=~/tutti.
install: all
	cmake --install build --prefix "$(if $(filter ~/%,$(PREFIX)),$(PREFIX:~/%=$(HOME)/%),$(PREFIX))"

deb:
	$(call build,deb,build,-DBUILD_TESTING=OFF)
	cd build && cpack

dist: all
	cmake --build build --target dist

test-release:
	$(call build,test,build,-DBUILD_TESTING=ON)
	$(CTEST) --test-dir build -C release -R install.release

programs: all
	@scripts/run-programs $(ARGS)

bench: all
	@scripts/install-packages bench
	@python3 bench/report $(ARGS)

lint:
	$(call build,test lint,build,-DBUILD_TESTING=ON)
	@scripts/lint $(ARGS)

clean:
	rm -rf build build-*
