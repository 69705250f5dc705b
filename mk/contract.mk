CONTRACT_CASES ?= 6000
CONTRACT_SEED ?= 0

.PHONY: test-contract

# Compares internal/contract with Terraform and OpenTofu. See docs/contributing/contract.md.
test-contract:
	go test ./internal/contract -run TestAgreesWithCore -count=1 -timeout=60m -v -cases=$(CONTRACT_CASES) -seed=$(CONTRACT_SEED)
