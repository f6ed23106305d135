package simulation

import (
	"fmt"
	"time"
)

// smallWeb has two linked sites. One asks for so long a delay that it is parked between its pages, so the sweep runs
// while the only host with work is parked, and must not end the run.
func smallWeb() *web {
	w := newWeb()
	a, b := w.addSite("a", sized(1, 4), 0), w.addSite("b", sized(1, 2), 45*time.Second)
	w.addOddities(a)
	w.link(a+"/", b+"/from-a", page{text: "only a links here"})
	return w
}

// busyWeb has a dozen sites, with a page that always fails and a robots.txt that redirects to another host.
func busyWeb() *web {
	w := newWeb()
	var origins []string
	for i := range 12 {
		origins = append(origins, w.addSite(fmt.Sprint("h", i), 3+i%3*4, time.Duration(i%5/3*i)*3*time.Second))
	}
	for i, origin := range origins {
		next := fmt.Sprint(origins[(i+1)%len(origins)], "/from/", i)
		w.link(origin+"/p/1", next, page{text: fmt.Sprint("linked from site ", i)})
	}
	w.addOddities(origins[0])
	w.addOddities(origins[1])
	w.link(origins[2]+"/", origins[2]+"/broken", page{failures: 1000})
	w.pages[origins[5]+"/robots.txt"] = page{redirect: origins[6] + "/robots.txt"}
	return w
}

const site = "http://a.localhost"

// oneSite returns a function that makes a web with one site of the given size.
func oneSite(pages int) func() *web {
	return func() *web {
		w := newWeb()
		w.addSite("a", pages, 0)
		return w
	}
}
