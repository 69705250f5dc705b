// Package model holds only a test: seeded histories of one resource, judged by what its server holds.
// See docs/contributing/testing.md, "The model test".
package model
