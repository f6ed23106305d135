package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

type (
	value  = json.RawMessage
	object = map[string]value
)

// kinds names Go's kinds as someone who writes JSON knows them.
var kinds = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.String: "a string", reflect.Int: "a whole number",
	reflect.Float64: "a number", reflect.Slice: "a list", reflect.Map: "an object", reflect.Struct: "an object",
}

func decode[T any](v value) (decoded T, err error) {
	err = json.Unmarshal(v, &decoded)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("expected %s, and got %s", kinds[wrong.Type.Kind()], clip(wrong.Value))
	}
	return decoded, err
}

// typed makes an option of a function that takes its decoded value.
func typed[T any](set func(*request, T) error) func(*request, value) error {
	return func(r *request, v value) error {
		decoded, err := decode[T](v)
		if err != nil {
			return err
		}
		return set(r, decoded)
	}
}

func into[T any](field func(*request) *T) func(*request, value) error {
	return typed(func(r *request, decoded T) error {
		*field(r) = decoded
		return nil
	})
}

func between[T int | float64](least, most T, set func(*request, T) error) func(*request, value) error {
	return typed(func(r *request, n T) error {
		if n < least || n > most {
			return fmt.Errorf("use a number from %v to %v", least, most)
		}
		return set(r, n)
	})
}

func harmless(*request, value) error { return nil }

func only[T comparable](reason string, accepted ...T) func(*request, value) error {
	return typed(func(_ *request, decoded T) error {
		if !slices.Contains(accepted, decoded) {
			return fmt.Errorf("this value is not supported: %s", reason)
		}
		return nil
	})
}

func refused(reason string) func(*request, value) error {
	return unlessEmpty(func(*request, value) error { return fmt.Errorf("not supported: %s", reason) })
}

// unlessEmpty passes over a value that asks for nothing. Clients that are built on forms send every field.
func unlessEmpty(apply func(*request, value) error) func(*request, value) error {
	return func(r *request, v value) error {
		decoded, err := decode[any](v)
		if err != nil || isEmpty(decoded) {
			return err
		}
		return apply(r, v)
	}
}

func isEmpty(decoded any) bool {
	switch decoded := decoded.(type) {
	case []any:
		return len(decoded) == 0
	case map[string]any:
		return len(decoded) == 0
	}
	return decoded == nil || decoded == false || decoded == "" || decoded == 0.0
}

// longForm reads a value that is an object, or a string that stands for one of its fields.
func longForm(v value, field string) (object, error) {
	if _, err := decode[string](v); err == nil {
		return object{field: v}, nil
	}
	return decode[object](v)
}

// eachField calls apply for an object's fields in the order of their names, and puts the name before an error. A field
// that is null counts as absent.
func eachField(fields object, apply func(name string, v value) error) error {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if string(fields[name]) == "null" {
			continue
		}
		if err := apply(name, fields[name]); err != nil {
			return fmt.Errorf("%s: %w", clip(name), err)
		}
	}
	return nil
}

// clip shortens a request's text for an error.
func clip(text string) string { return fmt.Sprintf("%.100s", text) }
