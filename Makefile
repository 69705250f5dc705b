# RACE=-race turns the race detector on for the unit tests. It needs a C compiler.
RACE ?=

.PHONY: build demo test test-unit test-scenarios lint
.NOTPARALLEL:

build:
	go build -o bin/ ./cmd/tfshim

demo:
	@go run ./internal/lab/cmd/demo

test: test-unit test-scenarios

test-unit:
	go test -timeout=30m $(RACE) $$(go list ./... | grep -v '/cmd/tfshim$$')

# Go's test cache cannot see the programs that scenarios build, hence -count=1.
test-scenarios:
	go test -count=1 -timeout=60m ./cmd/tfshim

lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "run gofmt -w on:" $$unformatted; exit 1; }
	go vet ./...
	linter=$$(go run ./internal/lab/cmd/tool golangci-lint) && "$$linter" run

-include mk/*.mk
