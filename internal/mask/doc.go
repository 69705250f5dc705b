// Package mask keeps values out of a trace. It turns the objects, paths and messages of a call into JSON in which each
// string and number is a keyed digest, and reads that JSON back as stand-ins on which the verbs and core's checks still work.
//
// Every value that reaches a trace goes through an [Encoder]. An Encoder leaves these readable:
//
//   - structure: attribute names, lengths, types, and whether a value is null or unknown;
//   - booleans, the empty string and the number 0, though inside a document only the empty string;
//   - the keys of a map, unless the schema calls the map sensitive or write-only;
//   - inside a document, the keys that a rule spells, which [Names] lists;
//   - a few fixed summaries of errors, and the sentinel of ignore, which is nobody's value;
//   - with [Options.KeepValues], every key of a map, every value that the schema does not call sensitive or write-only,
//     and every message that quotes no secret.
//
// The package reads and writes no file. docs/reference/traces.md says the same for users.
package mask
