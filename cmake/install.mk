# `make install` and `make dist`.

PREFIX ?= /usr/local
VERSION = $(shell node -p "require('./package.json').version")
RELEASE = rondo-$(VERSION)-$(shell uname -sm | tr 'A-Z ' 'a-z-')

.PHONY: installable install dist npm-files bench-embed

installable: $(BUILD)/build.ninja
	@cmake --build $(BUILD) --target installable

# A shell does not expand the ~ in PREFIX=~/.local unless it is bash.
install: installable
	@cmake --install $(BUILD) --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

# Fills the folder $(1) with a stripped copy and its licences. $(2) is for `cmake --install`.
define stage
	@rm -rf $(1)
	@DESTDIR= cmake --install $(BUILD) --prefix $(1) --strip $(2) >/dev/null
	@node tools/collect-licenses.mjs "$(ENV)" $(BUILD) $(1)
endef

# What package.json publishes. npm runs this itself when it installs from a git URL.
npm-files: installable
	$(call stage,build/npm,--component program)

dist: npm-files
	$(call stage,build/release/$(RELEASE))
	@rm -rf build/dist && mkdir build/dist
	@tar -czf build/dist/$(RELEASE).tar.gz -C build/release --owner=0 --group=0 $(RELEASE)
	@npm pack --ignore-scripts --loglevel=error --pack-destination build/dist >/dev/null
	@ls build/dist/*

bench-embed: $(BUILD)/build.ninja
	@cmake --build $(BUILD) --target bench-embed
	@$(BUILD)/bench-embed
