# The library on AArch64: cross-compiled, and held to the golden results under qemu-user.
#
# Debian's -dev packages of two architectures cannot all be installed together, so the arm64 ones
# are unpacked into a sysroot. pkg-config must read that one: ck's flags name the architecture.

DEBIAN_aarch64 += $(DEBIAN_demo) gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

AARCH64 := aarch64-linux-gnu
AARCH64_BUILD := build/aarch64
AARCH64_ROOT := $(CURDIR)/$(AARCH64_BUILD)/root
AARCH64_THREADS ?= 1 3

# The emulator shows the sysroot's /usr/lib, in which the device library would be sought in vain.
# It never frees what it notes about a page, so -R makes it give later devices the same addresses.
AARCH64_RUN = VEGASIM_DEVICE_LIBS=$(DEVICE_LIBS) qemu-aarch64 -R 128G -L $(AARCH64_ROOT)

$(AARCH64_BUILD)/root/unpacked: mk/unpack-packages mk/packages.mk
	mk/unpack-packages arm64 $(@D) $(filter lib%-dev,$(DEBIAN_build))
	@touch $@

.PHONY: conformance conformance-aarch64
conformance: conformance-aarch64
conformance-aarch64: packages-aarch64 ## cross-compile for AArch64, and check the goldens under qemu-user
	@$(MAKE) --no-print-directory $(AARCH64_BUILD)/root/unpacked
	@PKG_CONFIG_SYSROOT_DIR=$(AARCH64_ROOT) PKG_CONFIG_PATH= \
		PKG_CONFIG_LIBDIR=$(AARCH64_ROOT)/usr/lib/$(AARCH64)/pkgconfig:$(AARCH64_ROOT)/usr/share/pkgconfig \
		$(MAKE) --no-print-directory $(PARALLEL) BUILD=$(AARCH64_BUILD) SANITIZE= \
		CC='$(AARCH64)-gcc --sysroot=$(AARCH64_ROOT)' AR=$(AARCH64)-ar \
		$(AARCH64_BUILD)/lib/libvegasim.so $(AARCH64_BUILD)/tests/goldens
	@for threads in $(AARCH64_THREADS); do \
		echo "AArch64 with --threads $$threads"; \
		$(TEST_ENVIRONMENT) $(AARCH64_RUN) $(AARCH64_BUILD)/tests/goldens check --threads $$threads \
			|| exit 1; \
	done
