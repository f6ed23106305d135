package seeds

import (
	"strings"
	"testing"
)

func TestWhatCountsAsAKey(t *testing.T) {
	for target, want := range map[string]string{
		"/?api_key=k9Xw27Qm41Zt85Lp":                      "/?api_key=#",
		"/?q=tides&apiKey=abc&page=2":                     "/?q=tides&apiKey=#&page=2",
		"/?user=ann&password=sunshine":                    "/?user=ann&password=#",
		"/?key=AIzaSyD9x2&appid=0f3a9c77d1e24b55":         "/?key=#&appid=#",
		"/f?X-Amz-Signature=9f8e7d6c5b&sig=a%2Bb9%2F7xQ4": "/f?X-Amz-Signature=#&sig=#",
		"/v1/k9Xw27Qm41/feed?token=k9Xw27Qm41":            "/v1/#/feed?token=#",
		"/?key=harbours&token=ETH&sid=12345678":           "",
		"/?v=dQw4w9WgXcQ&author=k9Xw27Qm41&api_key=":      "",
		"/?api_key=weft-secret-0123456789abcdef":          "",
		"/api_key=k9Xw27Qm41Zt85Lp":                       "",
	} {
		seed := "https://a.example" + target
		public, keys := HideKeys(seed, []byte("salt"))
		if want == "" && (public != seed || HasKeys(seed)) {
			t.Errorf("%s became %s", target, public)
		} else if got := markPattern.ReplaceAllString(public, "#"); want != "" && got != "https://a.example"+want {
			t.Errorf("%s became %s", target, public)
		}
		if back := RevealKeys(public, keys); back != seed {
			t.Errorf("%s came back as %s", target, back)
		}
	}
}

func TestMarksTellKeysApartAndStayAtTheirSite(t *testing.T) {
	const seed = "http://a.example/?api_key=k9Xw27Qm41Zt85Lp"
	public, keys := HideKeys(seed, []byte("salt"))
	again, _ := HideKeys(seed, []byte("salt"))
	otherKey, _ := HideKeys(seed+"2", []byte("salt"))
	otherSalt, _ := HideKeys(seed, []byte("pepper"))
	if public != again || public == otherKey || public == otherSalt || len(Marks(public)) != 1 {
		t.Errorf("got %s, %s, %s and %s", public, again, otherKey, otherSalt)
	}
	for origin, gets := range map[string]bool{"https://www.a.example": true, "http://b.a.example": false, "http://b.example": false} {
		if got := RevealKeys(origin+"/x?k="+keys[0].Mark, keys); strings.Contains(got, keys[0].Value) != gets {
			t.Errorf("%s is asked for %s", origin, got)
		}
	}
}
