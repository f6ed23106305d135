package browser

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Find returns the path of Chromium: WEFT_CHROMIUM, or else the first of the usual names and places.
func Find() (string, error) {
	if name := os.Getenv("WEFT_CHROMIUM"); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("WEFT_CHROMIUM must name Chromium's program file: %w", err)
		}
		return path, nil
	}
	for _, name := range usualPlaces() {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("rendering needs Chromium or Chrome; install one (apt install chromium, " +
		"brew install --cask google-chrome or winget install Google.Chrome), or set WEFT_CHROMIUM to its path")
}

func usualPlaces() []string {
	places := []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome-headless-shell",
	}
	under := func(roots []string, programs ...string) {
		for _, program := range programs {
			for _, root := range roots {
				if filepath.IsAbs(root) {
					places = append(places, filepath.Join(root, program))
				}
			}
		}
	}
	switch runtime.GOOS {
	case "darwin":
		under([]string{"/Applications", filepath.Join(os.Getenv("HOME"), "Applications")},
			"Chromium.app/Contents/MacOS/Chromium", "Google Chrome.app/Contents/MacOS/Google Chrome")
	case "windows":
		under([]string{os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)"), os.Getenv("LocalAppData")},
			`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`,
			`Microsoft\Edge\Application\msedge.exe`)
	}
	return places
}
