package frontier

// PoisonSearch is the search for a URL that kills its visits. A visit can die for any reason, and takes
// the others in its function with it. So after two deaths in a row, the URLs that the last one had
// are visited one at a time, with no other host beside them.
type PoisonSearch struct {
	// Deaths counts the visits that have died since one was committed.
	Deaths int `json:"deaths,omitzero"`
	// Left is the number of URLs still to be visited alone.
	Left int `json:"left,omitzero"`
	// Crashes counts the visits that Suspect has died in, alone.
	Suspect string `json:"suspect,omitzero"`
	Crashes int    `json:"kills,omitzero"`
}

// MaxCrashes is the number of deaths after which a URL or a page has failed.
const MaxCrashes = 3

// PoisonURL returns the URL that must not be asked for again, if there is one.
func (i PoisonSearch) PoisonURL() string {
	if i.Crashes < MaxCrashes {
		return ""
	}
	return i.Suspect
}

// Survived notes a committed visit.
func (i *PoisonSearch) Survived() {
	if i.PoisonURL() != "" {
		i.Left = 0
	}
	*i = PoisonSearch{Left: max(i.Left-1, 0)}
}

func (i *PoisonSearch) died(lease Lease) {
	switch i.Deaths++; {
	case lease.Suspect != "" && lease.Suspect == i.Suspect:
		i.Crashes++
	case lease.Suspect != "":
		i.Suspect, i.Crashes = lease.Suspect, 1
	case i.Deaths >= 2:
		i.Left = max(lease.Reserved, 1)
	}
}
