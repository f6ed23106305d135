package pdfium

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/weftcrawl/weft/shared/extract/pdf"
)

// PDFium's codes for the errors of loading a file, and for the actions of a link.
const (
	errPassword = 4
	errSecurity = 5

	actionRemoteGoTo = 2
	actionURI        = 3
)

// maxLinkBytes bounds the links of a page, many of which can share one long URL in the file.
const maxLinkBytes = 8 << 20

func (p *program) read(ctx context.Context, data []byte, each func(pdf.Page) error) (info map[string]string, err error) {
	err = p.run(ctx, pdf.EngineMemory(len(data)), func(in *instance) error {
		document := in.call("FPDF_LoadMemDocument", in.put(data), uint64(len(data)), 0)
		if document == 0 {
			return loadError(in.call("FPDF_GetLastError"))
		}
		info = readInfo(in, document)
		return readPages(in, document, each)
	})
	return info, err
}

func loadError(code uint64) error {
	switch code {
	case errPassword:
		return pdf.ErrPassword
	case errSecurity:
		return pdf.ErrCipher
	}
	return pdf.ErrDamaged
}

func readInfo(in *instance, document uint64) map[string]string {
	info := map[string]string{}
	decoder := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	for _, key := range []string{"Title", "Author", "Subject", "CreationDate", "ModDate"} {
		value, _ := decoder.Bytes(in.bytes("FPDF_GetMetaText", document, in.put([]byte(key)))) // it replaces what is invalid
		info[key] = strings.TrimRight(string(value), "\x00")
	}
	return info
}

// readPages fails at a page that cannot be loaded, because a text with a hole in it would pass for the whole.
func readPages(in *instance, document uint64, each func(pdf.Page) error) error {
	count := in.count("FPDF_GetPageCount", document)
	if count == 0 {
		return pdf.ErrDamaged
	}
	var content pdf.Page
	for i := range count {
		page := in.call("FPDF_LoadPage", document, i)
		if page == 0 || in.memory.exhausted {
			return fmt.Errorf("%w: page %d of %d is missing", pdf.ErrDamaged, i+1, count)
		}
		var err error
		if content.Links, err = readLinks(in, document, page); err != nil {
			return err
		}
		if content.Glyphs, err = readGlyphs(in, page, content.Glyphs[:0]); err != nil {
			return err
		}
		in.call("FPDF_ClosePage", page)
		if err := each(content); err != nil {
			return err
		}
	}
	return nil
}

func readLinks(in *instance, document, page uint64) (links []string, err error) {
	// The position in the page's annotations, and the link that was found there.
	cursor, size := in.put(make([]byte, 8)), 0
	defer in.call("free", cursor)
	for in.call("FPDFLink_Enumerate", page, cursor, cursor+4) != 0 {
		link, _ := in.module.Memory().ReadUint32Le(uint32(cursor + 4))
		action, target := in.call("FPDFLink_GetAction", uint64(link)), ""
		switch in.call("FPDFAction_GetType", action) {
		case actionURI:
			target = in.text("FPDFAction_GetURIPath", document, action)
		case actionRemoteGoTo:
			target = in.text("FPDFAction_GetFilePath", action)
		}
		if size += len(target); size > maxLinkBytes {
			return nil, pdf.ErrTooLarge
		}
		if target != "" {
			links = append(links, target)
		}
	}
	return links, nil
}
