package frontier

// PoisonSearch is the search for a poison URL: one that crashes the process that fetches it. One crash proves
// nothing, since it also ends the other hosts' visits in that process. After two in a row, as many URLs as the last
// visit had reserved are fetched in isolation: one for each visit, with no other host in the process.
type PoisonSearch struct {
	// Deaths counts the visits that have crashed since one was committed.
	Deaths int `json:"deaths,omitzero"`
	// Left is the number of URLs still to be fetched in isolation.
	Left int `json:"left,omitzero"`
	// Suspect is the last URL that crashed in isolation, and Crashes is its crash count.
	Suspect string `json:"suspect,omitzero"`
	Crashes int    `json:"kills,omitzero"`
}

// MaxCrashes is the crash count at which a URL fails, in any stage.
const MaxCrashes = 3

// PoisonURL returns the URL that must not be requested again, if there is one.
func (p PoisonSearch) PoisonURL() string {
	if p.Crashes < MaxCrashes {
		return ""
	}
	return p.Suspect
}

// Survived records a committed visit.
func (p *PoisonSearch) Survived() {
	if p.PoisonURL() != "" {
		p.Left = 0
	}
	*p = PoisonSearch{Left: max(p.Left-1, 0)}
}

func (p *PoisonSearch) crashed(lease Lease) {
	p.Deaths++
	switch {
	case lease.Suspect != "" && lease.Suspect == p.Suspect:
		p.Crashes++
	case lease.Suspect != "":
		p.Suspect, p.Crashes = lease.Suspect, 1
	case p.Deaths >= 2:
		p.Left = max(lease.Reserved, 1)
	}
}
