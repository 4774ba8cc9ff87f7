# Sets up the pinned dependencies under build/, and lets CMake do the building.

# Set only on the command line: shells use this name too.
ENV = build/env
# `make SANITIZE=address,undefined` builds in a folder of its own.
SANITIZE =
comma := ,
BUILD = build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
TARGET = all
CMAKE_FLAGS =

# The environment comes with a linker, which must not stand in for the compiler's own.
export PATH := $(abspath $(ENV))/tools:$(PATH)
export RONDO := $(abspath $(BUILD))/rondo
export SANITIZE

.PHONY: all demo test bench lint format clean
.DELETE_ON_ERROR:

all: $(BUILD)/build.ninja
	@cmake --build $(BUILD) --target $(TARGET)

$(ENV)/ready: environment.yml
	@tools/create-environment "$(ENV)"
	@touch "$@"

node_modules/.package-lock.json: package-lock.json | $(ENV)/ready
	npm ci --ignore-scripts

%/node_modules/.package-lock.json: %/package-lock.json | $(ENV)/ready
	npm ci --ignore-scripts --prefix $*

$(BUILD)/build.ninja: $(ENV)/ready | node_modules/.package-lock.json
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$(abspath $(ENV))" \
		-DCMAKE_C_FLAGS="$(if $(SANITIZE),-O1 -g,-O2 -g)" -DRONDO_SANITIZE=$(SANITIZE) $(CMAKE_FLAGS)

RUNNERS = $(patsubst %,tests/suites/versions/%/node_modules/.package-lock.json,newest older oldest)

test: all tests/packages/node_modules/.package-lock.json tests/apps/node_modules/.package-lock.json \
		$(if $(filter repro,$(TESTS)),tests/real-races/node_modules/.package-lock.json $(firstword $(RUNNERS))) \
		$(if $(filter frontends,$(TESTS)),tests/frontends/node_modules/.package-lock.json) \
		$(if $(filter suites,$(TESTS)),$(RUNNERS))
	@cmake --build $(BUILD) --target c_tests
	@tests/run $(TESTS)

# The search is meant to find a failure, which is status 1.
demo: all
	$(BUILD)/rondo examples/stale-cache.js || true
	$(BUILD)/rondo explore examples/stale-cache.js; test $$? = 1

bench: all tests/packages/node_modules/.package-lock.json tests/apps/node_modules/.package-lock.json \
		tests/frontends/node_modules/.package-lock.json bench/dom/node_modules/.package-lock.json $(firstword $(RUNNERS)) \
		tests/real-races/node_modules/.package-lock.json
	@bench/run $(BENCH)

lint: $(BUILD)/build.ninja
	@cmake --build $(BUILD) --target hooked_engine
	@tools/lint $(BUILD)

format: node_modules/.package-lock.json
	@tools/lint --format

clean:
	rm -rf build node_modules

include cmake/install.mk
