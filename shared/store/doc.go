// Package store keeps weft's records, in the stages' own terms, on three small ports that each home
// implements: Tables, Bucket and Queue. Keys, encodings and conditions are decided here, once, so
// an adapter only persists. Package storetest holds the ports' contract. It imports only crawl and urls.
package store
