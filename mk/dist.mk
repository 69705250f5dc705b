# `make install` uses Go's own folder for programs unless PREFIX is set; then it uses PREFIX/bin.
PREFIX ?=
PLATFORMS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64
export PREFIX

.PHONY: install dist

install:
	@if [ -n "$$PREFIX" ]; then mkdir -p "$$PREFIX/bin" && GOBIN=$$(cd "$$PREFIX/bin" && pwd) && export GOBIN || exit 1; fi; \
	CGO_ENABLED=0 go install -trimpath -buildvcs=auto -ldflags='-s -w' ./cmd/tfshim && \
	echo "installed $$(go list -f '{{.Target}}' ./cmd/tfshim)"

dist:
	rm -rf dist
	go run ./internal/lab/cmd/dist dist $(PLATFORMS)
