package urls

import "testing"

func TestDocumentType(t *testing.T) {
	for path, want := range map[string]string{
		"/a.PDF?v=2": "pdf", "/a.docx": "office", "/get.php?id=1&file=up%2Fa.pdf": "pdf", "/a.pdf?filename=report": "pdf",
		"/viewer.html?file=a.pdf": "", "/login?next=/a.pdf": "", "/a.pdf/": "", "/a.zip": "", "/pdf": "",
	} {
		if got := DocumentType("https://example.org" + path); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}
