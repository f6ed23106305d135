package urls

import "testing"

func TestMayAct(t *testing.T) {
	for path, want := range map[string]bool{
		"/logout": true, "/auth/Sign-Out/": true, "/log_out.php": true, "/items/7/delete": true, "/?action=delete&id=7": true,
		"/list?unsubscribe=abc": true, "/": false, "/how-to-delete-a-file": false, "/deleted-scenes.zip": false,
	} {
		if got := MayAct("https://logout.example.org" + path); (got.Rule != "") != want {
			t.Errorf("%s gives %+v", path, got)
		}
	}
}
