package crawl

// OutageSigns is what dedup needs to tell an edit from a site's bad day.
type OutageSigns struct {
	SignIn bool
}
