# BENCH is a regular expression on the rows of bench-commands. "reading" picks the table of traces and logs.
BENCH ?= .
ROUNDS ?= 9

.PHONY: bench bench-commands bench-go

# See docs/contributing/performance.md.
bench: bench-commands bench-go

# The shim is built without cgo, as `make install` builds it.
bench-commands:
	CGO_ENABLED=0 go run ./internal/lab/cmd/bench -rounds $(ROUNDS) -only '$(BENCH)'

bench-go:
	go test -p 1 -run '^$$' -bench . -benchmem ./...
