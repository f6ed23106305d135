// Package store reads and writes weft's records through three small ports that each backend implements: Tables, Bucket
// and Queue. Keys, encodings and write conditions are decided here, so an adapter only persists. Package storetest
// tests the ports' contract. Of weft, store may import the rules, model, frontier and outage.
package store
