MODEL_HISTORIES ?= 100000
MODEL_FIRST ?= 0

.PHONY: test-model

# See docs/testing.md, "The model test".
test-model:
	go test ./internal/model -run TestAnUpdate -count=1 -timeout=0 -v -histories=$(MODEL_HISTORIES) -first=$(MODEL_FIRST)
