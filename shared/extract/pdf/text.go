package pdf

import (
	"bytes"
	"math"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A matrix is an affine transformation, in the order that PDF writes it.
type matrix [6]float64

func identity() matrix { return matrix{1, 0, 0, 1, 0, 0} }

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

func (m matrix) moved(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y}.then(m) }

// state is the part of the graphics state that places text.
type state struct {
	ctm, line, pen                             matrix
	font                                       *font
	size, leading, charSpace, wordSpace, scale float64
}

// A reader runs page programs and keeps their text. A PDF need not hold spaces
// or line ends, so they are inferred from where the last glyph ended.
type reader struct {
	*document
	seen  map[ref]bool
	pages int
	text  []byte
	x, y  float64
}

// maxForms is how deep one drawing may call another.
const maxForms = 4

func (r *reader) run(program []byte, resources dict, s state, depth int) {
	r.held -= len(program)
	defer func() {
		if !r.spent() {
			r.held += len(program)
		}
	}()
	var operands []any
	var saved []state
	for l := (lexer{budget: &r.budget, data: program}); !l.done() && len(r.text) <= maxText; {
		v := l.next()
		op, ok := v.(keyword)
		if !ok {
			if len(operands) < len(matrix{}) {
				operands = append(operands, v)
			}
			continue
		}
		switch {
		case op == "q" && len(saved) < 256:
			saved = append(saved, s)
		case op == "Q" && len(saved) > 0:
			s, saved = saved[len(saved)-1], saved[:len(saved)-1]
		case op == "ID":
			l.pos = inlineImageEnd(program, l.pos)
		case op == "Do" && len(operands) == 1 && depth < maxForms:
			r.form(r.dict(resources["XObject"])[r.name(operands[0])], resources, s, depth)
		case op == "Tf" && len(operands) == 2:
			s.font, s.size = r.font(r.dict(resources["Font"])[r.name(operands[0])]), r.number(operands[1])
		default:
			r.operate(op, operands, &s)
		}
		operands = operands[:0]
	}
}

func (r *reader) form(id any, resources dict, s state, depth int) {
	header := r.dict(id)
	r.work -= 256
	if r.name(header["Subtype"]) != "Form" {
		return
	}
	if own := r.dict(header["Resources"]); own != nil {
		resources = own
	}
	r.run(r.stream(id), resources, s, depth+1)
}

func inlineImageEnd(program []byte, from int) int {
	for i := from; i+3 < len(program); i++ {
		if isSpace(program[i]) && program[i+1] == 'E' && program[i+2] == 'I' && isSpace(program[i+3]) {
			return i + 3
		}
	}
	return len(program)
}

func (r *reader) operate(op keyword, operands []any, s *state) {
	var n matrix
	for i, v := range operands {
		n[i], _ = v.(float64)
	}
	move := func(x, y float64) {
		s.line = s.line.moved(x, y)
		s.pen = s.line
	}
	switch op {
	case "cm":
		s.ctm = n.then(s.ctm)
	case "BT":
		s.line, s.pen = identity(), identity()
	case "Tm":
		s.line, s.pen = n, n
	case "TD":
		s.leading = -n[1]
		move(n[0], n[1])
	case "Td":
		move(n[0], n[1])
	case "T*", "'", `"`:
		move(0, -s.leading)
	case "TL":
		s.leading = n[0]
	case "Tc":
		s.charSpace = n[0]
	case "Tw":
		s.wordSpace = n[0]
	case "Tz":
		s.scale = n[0] / 100
	}
	if shows := op == "Tj" || op == "TJ" || op == "'" || op == `"`; !shows || len(operands) == 0 || s.font == nil {
		return
	}
	for _, item := range r.array(operands[len(operands)-1]) {
		if codes, ok := item.(string); ok {
			r.show(codes, s)
		} else {
			s.pen = s.pen.moved(-r.number(item)/1000*s.size*s.scale, 0)
		}
	}
}

func (r *reader) show(codes string, s *state) {
	at := s.pen.then(s.ctm)
	unit, height := math.Hypot(at[0], at[1]), math.Abs(s.size)*math.Hypot(at[2], at[3])
	dx, dy := at[4]-r.x, at[5]-r.y
	along, across := (dx*at[0]+dy*at[1])/unit, math.Abs(dy*at[0]-dx*at[1])/unit
	switch em := math.Abs(s.size) * unit; {
	case across > 1.7*height:
		r.separate("\n\n")
	case across > 0.6*height:
		r.separate("\n")
	case along > 0.15*em || along < -em:
		r.separate(" ")
	}
	var advance float64
	for f := s.font; len(codes) > 0 && len(r.text) <= maxText; codes = codes[1:] {
		code := int(codes[0])
		if f.wide && len(codes) > 1 {
			codes = codes[1:]
			code = code<<8 | int(codes[0])
		} else if code == ' ' {
			advance += s.wordSpace
		}
		width, ok := f.widths[code]
		if !ok {
			width = f.defaultWidth
		}
		advance += width/1000*s.size + s.charSpace
		text, ok := f.text[code]
		if !ok && f.unicode {
			text = string(rune(code))
		}
		r.write(text)
		r.work -= 2
	}
	s.pen = s.pen.moved(advance*s.scale, 0)
	end := s.pen.then(s.ctm)
	r.x, r.y = end[4], end[5]
}

func (r *reader) write(glyph string) {
	switch {
	case glyph == "":
	case strings.TrimSpace(glyph) == "":
		r.separate(" ")
	case "\ufb00" <= glyph && glyph <= "\ufb06": // ligatures, which would hide words from a search
		r.text = norm.NFKC.AppendString(r.text, glyph)
	default:
		r.text = append(r.text, glyph...)
	}
}

// separate ends the text with a space, a line feed or a blank line, unless it
// already ends with as much.
func (r *reader) separate(gap string) {
	end := len(bytes.TrimRight(r.text, " \n"))
	if old := r.text[end:]; len(old) < len(gap) || string(old) == " " {
		r.text = append(r.text[:end], gap...)
	}
}
