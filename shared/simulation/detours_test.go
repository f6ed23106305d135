package simulation

import (
	"testing"
	"time"
)

// detourWeb has two pages that share a detour for a cookie, and a true loop.
func detourWeb() *web {
	w := newWeb()
	a := w.addSite("a", 2, 0)
	for _, story := range []string{"/first", "/second"} {
		w.link(a+"/", a+story, page{text: "needs a cookie: " + story, detour: a + "/welcome"})
	}
	w.pages[a+"/welcome"] = page{redirect: a + "/first", setsCookie: true}
	w.link(a+"/", a+"/ping", page{redirect: a + "/pong", loops: true})
	w.pages[a+"/pong"] = page{redirect: a + "/ping"}
	return w
}

func TestDetoursAndLoopsUnderFaults(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(13, 30)) {
		f := faults{atRandom: 0.03, lose: 0.1, repeat: 0.2, skew: time.Second}
		onBothBackends(t, seed, f, detourWeb, func(w *world) {
			w.run(w.seeds(source, w.web.seeds...))
			w.checkPromises()
			w.checkExplained()
		})
	}
}
