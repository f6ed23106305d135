package catalog

import (
	"encoding/binary"
	"maps"
	"slices"
)

// joiner makes one record of the sightings with one ID. The first that has a field gives its value.
type joiner struct {
	record Sighting
	values map[uint64]uint64
	// shown is set once a page that is no duplicate has the record. The other addresses of a page make no records of
	// their own, but complete those that link to them.
	shown bool
}

func (j *joiner) add(s Sighting) {
	if j.values == nil {
		j.values = map[uint64]uint64{}
	}
	j.shown = j.shown || !s.Duplicate
	had := len(j.values)
	for _, f := range s.Fields {
		if _, taken := j.values[f.Name]; !taken {
			j.values[f.Name] = f.Value
		}
	}
	s.Fields = nil
	switch {
	case j.record.Page == "":
		j.record = s
	case len(j.values) > had:
		j.record.Others = append(j.record.Others, s)
	}
	j.record.Noindex = j.record.Noindex || s.Noindex
}

// joined returns the record, with the hash of its joined fields. It is zero if no page shows it.
func (j *joiner) joined() Sighting {
	if !j.shown {
		return Sighting{}
	}
	if j.record.Key != "" {
		var data []byte
		for _, name := range slices.Sorted(maps.Keys(j.values)) {
			data = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(data, name), j.values[name])
		}
		j.record.Hash = sum(string(data))
	}
	return j.record
}
