// Package model defines the records that the stages, the store and the readers share: sources, runs, URLs, segments,
// rows and audit records. It does no I/O, and imports only the settings and the rule packages.
//
// The tables and the bucket hold these types as JSON (Page as gob), so they are a lasting format: a field may be
// added, but never renamed or given a new meaning under the same Format.
package model
