// Package normalize is tfshim's engine: it works out what a set of verbs does to one call on one resource.
//
// It is pure. Named views of the resource go in, such as the prior state, the configuration and the provider's plan,
// and patches come out. Where it needs an answer from the provider, it returns the question as a value, and the caller
// asks. It knows no context, gRPC, HCL, wire format or randomness, so it can also run against a recording.
//
// [Bind] fits verbs to a resource type, and [New] makes a [Resource] of them. A Resource has one entry point for each
// call that Terraform makes:
//
//   - [Resource.Refreshed] repairs the reply to a Read.
//   - [Resource.Plan] starts a [Planning], which asks for the provider's plans and ends in the plan to show.
//   - [Resource.Apply] starts an [Applying], which gives the request to write and then repairs its result.
//
// Only the top-level attributes that a verb can reach are decoded, and a [Patch] holds only those that were edited.
// In comments, "core" is Terraform or OpenTofu, and "upstream" is the provider.
package normalize
