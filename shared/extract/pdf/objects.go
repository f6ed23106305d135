package pdf

import (
	"bytes"
	"maps"
	"strconv"
)

// Rough sizes in memory, in bytes, which are charged to the budget.
const (
	objectCost = 150
	itemCost   = 48
)

// An object is parsed when it is first asked for.
type object struct {
	source  []byte // from its value to the end of the file or object stream
	stream  []byte
	gen, at int // at orders the versions of an object: the last in the file counts
	packed  bool
	parsed  bool
	value   any
}

type document struct {
	budget
	objects map[ref]*object
	trailer dict
	fonts   map[ref]*font
	cipher  *cipher
}

// load indexes the objects of a file and of its object streams.
func (d *document) load(data []byte) error {
	d.trailer = dict{}
	var packs []ref
	for at := nextObj(data, 0); at < len(data) && !d.spent(); {
		id, gen, ok := objectNumber(data[:at])
		start := at + len("obj")
		at = nextObj(data, start)
		head, _, isStream := bytes.Cut(data[start:at], []byte("stream"))
		if !ok {
			d.addTrailers(data[start:at])
			continue
		}
		o := &object{source: data[start:], gen: gen, at: start}
		d.objects[id] = o
		d.held -= objectCost
		if isStream && bytes.Contains(head, []byte(">>")) {
			begin := start + len(head) + len("stream")
			o.stream, _, _ = bytes.Cut(data[begin:], []byte("endstream"))
			at = nextObj(data, begin+len(o.stream))
			o.stream = bytes.TrimPrefix(bytes.TrimPrefix(bytes.TrimLeft(o.stream, " "), []byte("\r")), []byte("\n"))
		}
		switch {
		case bytes.Contains(head, []byte("/ObjStm")):
			packs = append(packs, id)
		case bytes.Contains(head, []byte("/XRef")):
			maps.Copy(d.trailer, d.dict(id))
		case d.trailer["Root"] == nil && bytes.Contains(head, []byte("/Catalog")):
			d.trailer["Root"] = id // for a file that has lost its end
		}
	}
	if d.trailer["Encrypt"] != nil {
		d.cipher = d.unlock()
		if d.cipher == nil {
			return ErrEncrypted
		}
	}
	for _, id := range packs {
		d.unpack(id)
	}
	return nil
}

// nextObj finds the next "obj" that ends a word, which may be "endobj".
func nextObj(data []byte, from int) int {
	for {
		i := bytes.Index(data[from:], []byte("obj"))
		if i < 0 {
			return len(data)
		}
		from += i + len("obj")
		if from == len(data) || data[from] < 'a' || data[from] > 'z' {
			return from - len("obj")
		}
	}
}

// objectNumber reads the two numbers that end before.
func objectNumber(before []byte) (id ref, gen int, ok bool) {
	var numbers [2]int
	before = before[max(0, len(before)-32):]
	for i := range numbers {
		word := bytes.TrimRight(before, " \t\r\n")
		before = bytes.TrimRight(word, "0123456789")
		n, err := strconv.Atoi(string(word[len(before):]))
		if err != nil {
			return 0, 0, false
		}
		numbers[i] = n
	}
	return ref(numbers[1]), numbers[0], true
}

func (d *document) addTrailers(between []byte) {
	for part := range bytes.SplitSeq(between, []byte("trailer")) {
		part = bytes.TrimLeft(part, " \t\r\n")
		if bytes.HasPrefix(part, []byte("<<")) {
			l := lexer{budget: &d.budget, data: part}
			trailer, _ := l.next().(dict)
			maps.Copy(d.trailer, trailer)
			d.held -= l.items * itemCost
		}
	}
}

// unpack indexes the objects inside an object stream.
func (d *document) unpack(pack ref) {
	data, at := d.stream(pack), d.objects[pack].at
	d.held -= cap(data)
	first := d.number(d.dict(pack)["First"])
	l := lexer{budget: &d.budget, data: data[:clamp(first, len(data))]}
	for !l.done() {
		id, _ := l.next().(float64)
		offset, ok := l.next().(float64)
		if old := d.objects[ref(id)]; ok && (old == nil || old.at < at) {
			d.objects[ref(id)] = &object{source: data[clamp(first+offset, len(data)):], at: at, packed: true}
			d.held -= objectCost
		}
	}
}

// clamp turns a file's number into one from 0 to most.
func clamp(n float64, most int) int {
	if n > 0 {
		return int(min(n, float64(most)))
	}
	return 0
}

// resolve follows a reference. Anything else it returns as it is.
func (d *document) resolve(v any) any {
	id, ok := v.(ref)
	if !ok {
		return v
	}
	o := d.objects[id]
	if o == nil {
		return nil
	}
	if !o.parsed {
		l := lexer{budget: &d.budget, data: o.source}
		if d.cipher != nil && !o.packed {
			l.decrypt = func(s []byte) []byte { return d.cipher.decrypt(id, o.gen, s) }
		}
		o.value, o.parsed = l.next(), true
		d.held -= l.pos + l.items*itemCost
	}
	return o.value
}

func (d *document) dict(v any) dict {
	value, _ := d.resolve(v).(dict)
	return value
}

func (d *document) number(v any) float64 {
	value, _ := d.resolve(v).(float64)
	return value
}

func (d *document) name(v any) name {
	value, _ := d.resolve(v).(name)
	return value
}

// array takes a lone value as an array of one. It charges the budget for the caller's loop.
func (d *document) array(v any) []any {
	items, ok := d.resolve(v).([]any)
	if !ok && v != nil {
		items = []any{v}
	}
	d.work -= 8 * len(items)
	if d.spent() {
		return nil
	}
	return items
}
