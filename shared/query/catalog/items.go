package catalog

import (
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// item is a record within a body.
type item struct {
	Key string `cbor:"k,omitzero"`
	// Own is set if the key is the page's own address.
	Own bool `cbor:"o,omitzero"`
	// Hash is that of its fields.
	Hash string `cbor:"h"`
	// Fields is set if it has a key, and so may be joined with others.
	Fields []field `cbor:"f,omitempty"`
}

// field has the hashes of a field's name and value. URL marks one that holds the page's own address.
type field struct {
	_           struct{} `cbor:",toarray"`
	Name, Value uint64
	URL         bool
}

// newItems returns the items of the content that was parsed under a URL.
func newItems(content *model.Content, url string) (items []item) {
	for _, record := range content.Records {
		it := item{Key: record.Key, Own: record.Key == url && len(content.URLFields) > 0}
		if it.Key == "" {
			it.Hash = sum(marshal(record.Fields))
		} else {
			it.Fields = newFields(record.Fields, content.URLFields)
		}
		items = append(items, it)
	}
	return items
}

func newFields(values map[string]any, urlFields []string) []field {
	return model.Map(slices.Sorted(maps.Keys(values)), func(name string) field {
		return field{
			Name: xxh3.HashString(name), Value: xxh3.HashString(marshal(values[name])), URL: slices.Contains(urlFields, name),
		}
	})
}

func marshal(value any) string {
	data, _ := store.Marshal(value) // it was decoded from JSON
	return string(data)
}

func sum(text string) string {
	hash := xxh3.HashString128(text).Bytes()
	return string(hash[:])
}

// id tells records apart by their keys or, if they have none, by their fields.
func (i item) id() string {
	if i.Key == "" {
		return i.Hash
	}
	return sum(i.Key)
}

// at returns the item as the page at a URL has it, which may not be the URL that it was parsed under.
func (i item) at(url string) item {
	if i.Own {
		i.Key = url
	}
	i.Fields = slices.Clone(i.Fields)
	for n, f := range i.Fields {
		if f.URL {
			i.Fields[n].Value = xxh3.HashString(marshal(url))
		}
	}
	return i
}
