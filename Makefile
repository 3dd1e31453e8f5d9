# make demo       runs a game on neap, records and reports it, and uses the library; TRACE=FILE replays your trace
# make test       every test and example; PRESET picks another build from CMakePresets.json
#                 ONLY=fit/heap_cases runs one program, ONLY=fit/ a folder, and CASE=resize the cases so named
# make quick      the library's own tests, in well under a minute
# make install    the library and the command, into PREFIX (/usr/local)
# make bench      neap beside its peers; SUITES="arena pool" and COMPILERS=gcc narrow it down
# make platforms  the library's tests on Windows, Arm, musl and WebAssembly; PLATFORMS=wasm narrows it down
# make lint       formatting and static analysis

PRESET ?= test
PREFIX ?= /usr/local
COMPILERS ?= gcc clang
SUITES ?=

build = cmake --preset $(1) --log-level=WARNING && cmake --build build/$(1)
run_tests = ctest --test-dir build/$(PRESET) --parallel $$(getconf _NPROCESSORS_ONLN) --output-on-failure \
	--no-tests=error
# The program whose whole name ONLY is, if there is one. Any other ONLY builds everything.
program = $(patsubst test-example-%,example-%,test-$(subst /,-,$(ONLY)))

.PHONY: demo test quick install bench platforms lint clean

# Installing npm could take longer than all the rest, so without it the demo does without --html.
demo:
	@scripts/need-packages src tools traces demo
	@if command -v npm >/dev/null; then tools/fetch-chart; fi
	$(call build,demo) --target demo

test:
	@scripts/need-packages src tools traces demo examples tests
	@tools/fetch-chart
	cmake --preset $(PRESET) --log-level=WARNING
	@if ninja -C build/$(PRESET) -t query $(program) >/dev/null 2>&1; then target=$(program) end='$$'; \
	else target=all end=; fi; \
	cmake --build build/$(PRESET) --target $$target && \
	NEAP_TEST_CASE='$(CASE)' $(run_tests) --tests-regex "^$(ONLY)$$end" $(if $(CASE),--verbose)

quick:
	@scripts/need-packages src tools traces demo examples tests
	$(call build,$(PRESET)) --target quick-tests
	$(run_tests) --label-regex quick

install:
	@scripts/need-packages src tools
	@tools/fetch-chart
	$(call build,release)
	cmake --install build/release --prefix "$(subst ~/,$(HOME)/,$(PREFIX))"

bench:
	@scripts/need-packages src tools traces demo bench
	@bench/fetch-peers
	$(foreach compiler,$(COMPILERS),$(call build,bench-$(compiler)) &&) true
	failed=0; $(foreach compiler,$(COMPILERS),bench/run build/bench-$(compiler) $(SUITES) || failed=1;) exit $$failed

platforms:
	@scripts/need-packages src tools traces demo examples tests platforms
	platforms/test $(PLATFORMS)

lint:
	@scripts/need-packages .
	scripts/lint

clean:
	rm -rf build
