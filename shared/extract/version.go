package extract

// Version must rise with each release in which Parse derives other content from the same response. It is stored with
// the content, so that what a new release extracts is not mistaken for an edit by the site.
const Version = 1
