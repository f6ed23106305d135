package urls

import (
	"fmt"
	"regexp"
	"strings"
)

// adHosts serve only clicks, banners and beacons. Their subdomains do too.
var adHosts = set(`2mdn.net adnxs.com adsrvr.org adservice.google.com amazon-adsystem.com
	anrdoezrs.net bat.bing.com casalemedia.com click.linksynergy.com demdex.net doubleclick.net
	dpbolvw.net google-analytics.com googleadservices.com googlesyndication.com googletagmanager.com
	googletagservices.com jdoqocy.com kqzyfj.com mc.yandex.ru moatads.com paid.outbrain.com
	px.ads.linkedin.com quantserve.com rubiconproject.com scorecardresearch.com serving-sys.com
	tkqlhce.com traffic.outbrain.com trc.taboola.com`)

// shareForms are the hosts and paths of the forms behind share buttons.
var shareForms = set(`addthis.com/bookmark.php addtoany.com/share api.whatsapp.com/send
	bsky.app/intent/compose facebook.com/dialog/feed facebook.com/dialog/share facebook.com/share.php
	facebook.com/sharer facebook.com/sharer.php facebook.com/sharer/sharer.php getpocket.com/save
	linkedin.com/sharearticle linkedin.com/sharing/share-offsite news.ycombinator.com/submitlink
	pinterest.com/pin/create/bookmarklet pinterest.com/pin/create/button plus.google.com/share
	reddit.com/submit service.weibo.com/share/share.php t.me/share/url telegram.me/share/url
	tumblr.com/share/link tumblr.com/widgets/share/tool twitter.com/intent/tweet twitter.com/share
	vk.com/share.php x.com/intent/post x.com/intent/tweet x.com/share`)

// shareTargets are the values of ?share= with which a blog redirects to such a form.
var shareTargets = set(`bluesky facebook jetpack-whatsapp linkedin mastodon pinterest pocket reddit
	telegram tumblr twitter`)

func adOrTracker(c candidate) string {
	for host, more := c.host, true; more; _, host, more = strings.Cut(host, ".") {
		if adHosts[host] {
			return host + " serves ads or tracking"
		}
	}
	return ""
}

func shareButton(c candidate) string {
	if c.query == "" {
		return ""
	}
	if shareForms[c.host+strings.ToLower(strings.TrimSuffix(c.path, "/"))] {
		return "shares a page on " + c.host
	}
	for name, value := range c.params {
		if name == "share" && shareTargets[value] {
			return "shares a page on " + value
		}
	}
	return ""
}

const (
	minFarmHosts    = 300 // more than a blogroll has
	farmTextPerHost = 25  // bytes: less than a name and a few words about it
	minSpamHosts    = 30
)

var spamWords = regexp.MustCompile(`casino|viagra|cialis\b|payday|porn|xxx|escort|replica-|backlink|togel|gacor`)

// LinkFarm refuses to follow a page's links to other hosts if it exists only to carry them: they
// lead to hundreds of hosts with next to no text, or mostly to hosts with spam words in their names.
// textLen is the length in bytes of the page's main text.
func LinkFarm(page string, links []string, textLen int) Refusal {
	if len(links) < minSpamHosts {
		return Refusal{}
	}
	domain := Domain(Host(page))
	subdomain := "." + domain
	hosts, outward, spam := map[string]bool{}, 0, 0
	for _, link := range links {
		host := withoutWWW(Host(link))
		if host == domain || strings.HasSuffix(host, subdomain) {
			continue
		}
		outward++
		hosts[host] = true
	}
	if len(hosts) < minSpamHosts {
		return Refusal{}
	}
	for host := range hosts {
		if spamWords.MatchString(host) {
			spam++
		}
	}
	switch {
	case spam >= minSpamHosts && spam*2 > len(hosts):
		return Refusal{"spam", fmt.Sprintf("links to %d hosts with the names of spam", spam)}
	case len(hosts) >= minFarmHosts && outward*5 >= len(links)*4 && textLen < len(hosts)*farmTextPerHost:
		return Refusal{"spam", fmt.Sprintf("links to %d other hosts with %d bytes of text", len(hosts), textLen)}
	}
	return Refusal{}
}
