// Command parse is the Lambda function that derives the content and links of a segment's pages.
package main

import (
	"github.com/weftcrawl/weft/shared/backend/aws"
	_ "github.com/weftcrawl/weft/shared/extract/pdf/pdfium" // the engine for PDFs
	"github.com/weftcrawl/weft/shared/model"
)

func main() {
	aws.Start(func(f *aws.Function) any { return f.Segments(model.Parse) })
}
