package chromium

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/weftcrawl/weft/shared/browser"
)

// startTimeout is how long Chromium has to start, and again to open a tab.
const startTimeout = 30 * time.Second

// offlineFlags leave Chromium no network, so that a request which escapes interception fails. Everything goes to a
// proxy, loopback too, and no name or address resolves, not even the proxy's. UDP would bypass the proxy, so it is off.
const offlineFlags = `
	proxy-server=http://offline.invalid
	proxy-bypass-list=<-loopback>
	host-resolver-rules=MAP * ~NOTFOUND
	disable-quic
	webrtc-ip-handling-policy=disable_non_proxied_udp
	force-webrtc-ip-handling-policy=disable_non_proxied_udp
	disable-background-networking
	disable-component-update
	disable-domain-reliability
	disable-sync
	disable-breakpad
	no-pings`

// crawlerFlags turn off what a crawler does not need. Images are disabled here because an image whose request is
// refused runs its onerror, which often rewrites the page. chromedp's default flags would allow pop-ups.
const crawlerFlags = `
	headless
	no-first-run
	no-default-browser-check
	disable-default-apps
	disable-extensions
	disable-component-extensions-with-background-pages
	disable-gpu
	disable-dev-shm-usage
	disable-background-timer-throttling
	disable-backgrounding-occluded-windows
	disable-renderer-backgrounding
	disable-hang-monitor
	deny-permission-prompts
	block-new-web-contents
	mute-audio
	password-store=basic
	use-mock-keychain
	window-size=1280,1024
	blink-settings=imagesEnabled=false
	js-flags=--max-old-space-size=512`

const featuresOff = "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable," + // would change the page's URL
	"MediaRouter,OptimizationHints,Prerender2,Translate,WebRtcHideLocalIpsWithMdns," + // use the network
	"InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess" // start idle processes

// flags returns Chromium's command line, without the dashes.
func flags(root, lambda bool) []string {
	all := strings.Split(offlineFlags+crawlerFlags+"\n\tdisable-features="+featuresOff, "\n\t")[1:]
	// Chromium refuses to start its sandbox as root, and Lambda lacks the namespaces that it needs.
	if root || lambda {
		all = append(all, "no-sandbox")
	}
	if lambda {
		all = append(all, "no-zygote")
	}
	return all
}

// process is a running Chromium. Its context ends when it dies.
type process struct {
	ctx context.Context
	// stop kills it, and removes its profile.
	stop func()
}

// startProcess gives up if ctx ends, but the browser outlives ctx. chromedp drives it through a pipe,
// so no port is open, and on Linux has the kernel kill it when this process dies.
func startProcess(ctx context.Context) (*process, error) {
	path, err := browser.Find()
	if err != nil {
		return nil, err
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(path), chromedp.StartTimeout(startTimeout)}
	for _, flag := range flags(os.Geteuid() == 0, os.Getenv("LAMBDA_TASK_ROOT") != "") {
		if name, value, ok := strings.Cut(flag, "="); ok {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	lifetime, kill := context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, kill)()
	allocator, release := chromedp.NewExecAllocator(lifetime, options...)
	// chromedp would log each event that it does not know, with text that the page chose.
	session, _ := chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {}))
	c := &process{ctx: session, stop: func() { kill(); release() }}
	if err := chromedp.Do(session); err != nil {
		c.stop()
		return nil, fmt.Errorf("starting %s: %.400s", path, strings.Join(strings.Fields(err.Error()), " "))
	}
	return c, nil
}
