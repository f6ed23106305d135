package browser

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere Find looks beyond PATH")
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("WEFT_CHROMIUM", "")
	if _, err := Find(); err == nil || !strings.Contains(err.Error(), "apt install chromium") {
		t.Errorf("with none: %v", err)
	}
	for _, name := range []string{"google-chrome", "mine"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for setting, want := range map[string]string{"": "google-chrome", filepath.Join(dir, "mine"): "mine", "missing": "."} {
		t.Setenv("WEFT_CHROMIUM", setting)
		if path, err := Find(); filepath.Base(path) != want || (err != nil) != (want == ".") {
			t.Errorf("WEFT_CHROMIUM=%s gave %q and %v, want %s", setting, path, err, want)
		}
	}
}
