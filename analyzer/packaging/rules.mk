# Installing and packaging. docs/installing.md describes the targets and variables.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/postperf
ZSHDIR ?= $(DATADIR)/zsh/site-functions

# The program whose --help is described. A cross build names one that runs on the host.
HELP_FROM ?= $(BUILD)/bin/postperf
DESCRIPTIONS := $(addprefix $(BUILD)/share/postperf.,man bash zsh)

$(DESCRIPTIONS): $(BUILD)/share/postperf.%: $(HELP_FROM) analyzer/packaging/describe.sh \
		analyzer/packaging/help.awk analyzer/packaging/%.awk analyzer/packaging/postperf.1.in
	@mkdir -p $(@D)
	sh analyzer/packaging/describe.sh $(HELP_FROM) $* >$@

SONAME := libpostperf.so.0
LIBRARY := $(BUILD)/lib/$(SONAME)

$(LIBRARY): $(filter-out $(BUILD)/analyzer/cli/%,$(OBJECTS)) analyzer/library/exports.map \
		$(BUILD)/link-command
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,analyzer/library/exports.map,--gc-sections

PAGES := README.md CHANGELOG.md CONTRIBUTING.md LICENSE $(wildcard docs/*.* docs/*/*)

# MODE:SOURCE:DESTINATION. Uninstalling reads the same list.
INSTALLED = \
	755:$(BUILD)/bin/postperf:$(BINDIR)/postperf \
	644:$(LIBRARY):$(LIBDIR)/$(SONAME) \
	644:analyzer/library/postperf.h:$(INCLUDEDIR)/postperf.h \
	644:$(BUILD)/share/postperf.man:$(DATADIR)/man/man1/postperf.1 \
	644:$(BUILD)/share/postperf.bash:$(DATADIR)/bash-completion/completions/postperf \
	644:$(BUILD)/share/postperf.zsh:$(ZSHDIR)/_postperf \
	$(foreach file,$(PAGES),644:$(file):$(DOCDIR)/$(file))
field = $(word $(1),$(subst :, ,$(2)))
PKG_CONFIG_FILE = $(DESTDIR)$(LIBDIR)/pkgconfig/postperf.pc

define install_one
install -D -m $(call field,1,$(1)) $(call field,2,$(1)) '$(DESTDIR)$(call field,3,$(1))'

endef

# The loader finds a library in /usr/local/lib only through its cache.
LDCONFIG ?= $(if $(DESTDIR),:,[ "$$(id -u)" != 0 ] || /sbin/ldconfig)

installable: $(BUILD)/bin/postperf $(LIBRARY) $(DESCRIPTIONS)

install: installable
	$(foreach entry,$(INSTALLED),$(call install_one,$(entry)))
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libpostperf.so'
	install -D -m 644 /dev/null '$(PKG_CONFIG_FILE)'
	sed 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
		analyzer/library/postperf.pc.in >'$(PKG_CONFIG_FILE)'
	$(LDCONFIG)

uninstall:
	rm -f $(foreach entry,$(INSTALLED),'$(DESTDIR)$(call field,3,$(entry))') \
		'$(DESTDIR)$(LIBDIR)/libpostperf.so' '$(PKG_CONFIG_FILE)'
	[ ! -d '$(DESTDIR)$(DOCDIR)' ] || find '$(DESTDIR)$(DOCDIR)' -type d -empty -delete
	$(LDCONFIG)

# The same sources give the same archive.
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || stat -c %Y Makefile)
DISTRIBUTED := Makefile README.md CHANGELOG.md CONTRIBUTING.md LICENSE .ci .clang-format \
	.clang-tidy .gitignore analyzer $(wildcard arch-*) docs formats testdata tests
OUTPUT_DIR ?= .

dist:
	tar -c -I 'gzip -9n' -f '$(OUTPUT_DIR)/postperf-$(VERSION).tar.gz' --sort=name --owner=0 \
		--group=0 --numeric-owner --mode=go-w --mtime=@$(SOURCE_DATE_EPOCH) \
		--transform 's|^|postperf-$(VERSION)/|S' $(DISTRIBUTED)

deb:
	@$(NEED) install build demangle deb
	@rm -rf build/deb
	@$(MAKE) -s $(JOBS) install DESTDIR=build/deb/debian/postperf PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) \
		ZSHDIR=/usr/share/zsh/vendor-completions
	SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) sh analyzer/packaging/deb.sh build/deb $(VERSION) \
		'$(OUTPUT_DIR)'

.PHONY: installable install uninstall dist deb
