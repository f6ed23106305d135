package urls

import (
	"strings"
	"testing"
)

// actionExamples holds links by the rule that refuses them. HASH stands for a commit's.
var actionExamples = map[string]string{
	"login": `/accounts/login/?next=/a /register?redirect_to=/a /Account/Login?ReturnUrl=%2Fa
		/index.php?title=Special:UserLogin&returnto=Tides /doku.php?id=a&do=register /a?do=login&sectok=
		/FrontPage?action=login /login.action?os_destination=/a /ucp.php?mode=login /login.php?do=lostpw
		/member.php?action=register /blog/wp-login.php /user/password /?q=user/login /account/login
		/index.php?option=com_users&view=reset /component/users/?view=remind /customer_authentication/redirect
		/de/customer/account/login/referer/aHR0/ /index.php?controller=authentication /users/sign_in
		/index.php?route=account%2Flogin`,
	"edit_form": `/w/index.php?title=A&action=edit&section=2 /FrontPage?action=edit /wiki/Node.js?action=edit
		/wiki/A?veaction=edit /w.php?title=A&action=edit&redlink=1 /doku.php?id=a&do=edit /boats:tug?do=edit
		/pages/editpage.action?pageId=7 /projects/p/wiki/A/edit /issues/7/edit /projects/p/issues/new
		/posting.php?mode=edit&p=7 /editpost.php?pid=7 /posts/7/edit /wp-admin/post.php?post=7 /node/7/edit
		/index.php?task=article.edit /o/r/_edit/main/a.md /g/r/-/edit/main/a.md /g/r/-/issues/new /g/r/-/wikis/a/edit
		//github.com/o/r/edit/main/a.md //github.com/o/r/issues/new/choose //github.com/o/r/wiki/A/_edit`,
	"diff": `/index.php?title=A&diff=prev&oldid=7 /index.php?title=A&diff=7 /doku.php?id=a&do=diff /start?do=diff
		/a?do=diff&rev2%5B0%5D=1 /FrontPage?action=diff /Apt?action=diff&rev1=1 /wiki/A?action=diff&version=2
		/changeset/7/trunk /changeset?old=1&new=2 /pages/diffpagesbyversion.action?pageId=7 /projects/p/wiki/A/3/diff
		/projects/p/repository/r/revisions/7/diff/a.c /journals/7/diff /r/commit/a.c?id=HASH /r/diff/?id2=HASH
		/r/commit/?h=v1 /r.git/diff/ /?p=r.git;a=commitdiff;h=HASH /r.git/commitdiff/HASH /o/r/commit/HASH.patch
		/o/r/compare/v1...v2 /o/r/pulls/7/files /g/r/-/commit/HASH /g/r/-/compare?from=a&to=b
		//github.com/o/r/commit/1a2b3c4`,
	"page_history": `/index.php?title=A&action=history /wiki/A/b?action=history /FrontPage?action=info
		/doku.php/a?do=revisions /a?do=revisions /boats:tug?do=recent /pages/viewpreviousversions.action?pageId=7
		/wiki/spaces/S/history/7/A /log/trunk?rev=7 /r/log/?ofs=50 /r/blame/a.c?id=HASH /r/atom/a.c?h=main
		/browser/a.c?annotate=blame /r.git/log/a.c /projects/p/wiki/A/history /projects/p/wiki/A/2/annotate
		/projects/p/repository/changes/a.c /posthistory.php?p=7 /posts/7/history /node/7/revisions
		/gitweb.cgi?p=r.git;a=shortlog /o/r/commits/branch/main /g/r/-/blame/main/a.c /g/r/-/wikis/a/history
		//www.github.com/o/r/commits/main //github.com/o/r/wiki/A/_history`,
	"old_revision": `/index.php?title=A&oldid=7 /wiki/A?oldid=7 /doku.php?id=a&rev=1700000000 /a?rev=1700000000
		/Apt?action=recall&rev=2 /pages/viewpage.action?pageId=7&pageVersion=2 /wiki/A?version=2 /browser/a.c?rev=7
		/projects/p/wiki/A/2 /node/7/revisions/9/view /r/tree/a.c?id=HASH /r.git/about/?id=HASH
		/?p=r.git;a=blob;f=a.c;hb=HASH /o/r/src/commit/HASH/a.c /g/r/-/blob/HASH/a.c /g/r/-/wikis/a?version_id=HASH`,
	"print_view": `/index.php?title=A&printable=yes /index.php?title=A&action=raw /FrontPage?action=print
		/a?do=export_pdf /spaces/flyingpdf/pdfpageexport.action?pageId=7 /exportword?pageId=7 /wiki/A?format=txt
		/viewtopic.php?t=7&view=print /printthread.php?t=7 /t/tides/7/print /index.php?action=printpage;topic=7.0
		/2024/01/tides/print/ /book/export/html/7 /node/7/printable/pdf /printpdf/7 /a?tmpl=component&print=1
		/news/7?print=true`,
	"reply_form": `/display/S/A?replyToComment=7 /ticket/7?replyto=2 /issues/7/quoted /posting.php?mode=quote&p=7
		/newreply.php?tid=7 /threads/tides.7/reply?quote=9 /forums/boats.2/post-thread /new-topic?title=a
		/index.php?threads/tides.7/reply&quote=9 /index.php?action=post;quote=9;topic=7.0 /tides/?replytocom=7
		/comment/reply/7/9 /comment/reply/node/7/comment`,
	"add_to_cart": `/shop/?add-to-cart=7 /cart/?remove_item=a&_wpnonce=b /?action=yith-woocompare-add-product&id=7
		/de/cart/add?id=7 /cart/clear /checkout/cart/add/product/7/ /wishlist/index/add/product/7/
		/catalog/product_compare/add/product/7/ /cart.php?action=add&product_id=7 /panier?add=1&id_product=7
		/index.php?route=checkout/cart/add&product_id=7 /index.php?route=product/compare.add`,
	"special_page": `/wiki/Special:WhatLinksHere/A /index.php?title=Special%3ASearch /wiki/Spezial:Letzte_Änderungen
		/wiki/Служебная:Вклад/A /wiki/特別:最近の更新 /title/Spécial:Recherche /wiki/Special:random /Special:Log
		/index.php?title=A&redirect=no /doku.php?id=a&do=media /a?do=backlink /a?do=media&ns=b
		/lib/exe/detail.php?media=a.png /Apt?action=LikePages`,
	"": `/ /history/ /about/history/1900 /spaces/hall/history/1900 /docs/edit /docs/edit/images /edit /print/ /print/7
		/shop/print/posters?print=canvas /login /docs/login /docs/api/user/login /help/account/login /register?event=7
		/register?destination=paris /reply /comment/reply /threads/reply /docs/threads/api/reply /docs/cart/add /cart
		/docs/diff /manual/diff/options.html /docs/commit /docs/git/commit/amend /log/2024/day-7 /blog/log?page=2
		/stats?period=2024 /compare/a-vs-b /phones/all/compare/a-vs-b /posts/7 /posts/7/my-history /node/7 /t/print/7
		/2024/01/print/ /changeset /patch/7 /tree/oak?id=7 /issues/7 /issues/new /projects/history /web/guest/-/network
		/wiki/Login /wiki/History /wiki/Edit /wiki/Diff /wiki/Print /wiki/Special /wiki/Special_relativity
		/wiki/Special:_The_Film /tag/Special:offers /wiki/Talk:Tides /wiki/Category:Boats /wiki/Wiki:About
		/wiki/Special:MyLanguage/Tides /wiki/Spezial:Alle_Seiten /index.php?title=Special:AllPages&from=B
		/wiki/Special:FilePath/A.pdf /index.php?title=History /index.php?title=A&action=view /wiki/A?action=view
		/index.php?title=Category:A&pagefrom=B /index.php?curid=7 /wiki?action=history /projects/p/wiki/History
		/?action=history /?action=edit /?action=print /index.php?action=history /index.php?action=edit&id=7
		/index.php?action=info /index.php?action=diff /Museum?action=history /Home?action=info /shop?action=print
		/tools?action=diff /index.php?action=post&id=7 /index.php?topic=7.0 /index.php?action=view&title=Edit
		/?do=history /?do=edit /index.php?do=media /index.php?do=register /news?do=recent /site?do=print /site?do=diff
		/doku.php?id=edit /doku.php?id=a&do=show /doku.php?id=a&do=index /lib/exe/fetch.php?media=a.pdf
		/FrontPage?action=AttachFile&do=get&target=a.pdf /pages/viewpage.action?pageId=7
		/recipes?diff=easy&title=cake /docs/install?version=2 /manual.pdf?rev=1700000000 /board?rev=2 /item?oldid=7
		/viewtopic.php?t=7&start=20 /showthread.php?t=7&mode=linear /threads/tides.7/page-2 /t/tides/7/20
		/index.php?id_product=7&controller=product /index.php?route=product/product&product_id=7 /a?tmpl=component
		/r.git/ /r.git/tree/log /r.git/about/ /r/tree/a.c?h=v1 /?p=r.git;a=blob;f=a.c;hb=HEAD /?p=7&a=history
		/o/r/src/branch/main/edit/a.c /g/r/-/blob/main/docs/history /g/r/-/wikis/history /block/HASH /files?id=HASH
		//github.com/o/commits //github.com/o/r/blob/main/edit/a.md //github.com/o/r/pull/7 //github.com/trending/diff`,
}

func exampleURL(t testing.TB, href string) string {
	u, err := Location("http://a.example/", strings.ReplaceAll(href, "HASH", strings.Repeat("1a2b3", 8)))
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestActions(t *testing.T) {
	ranks := map[int]bool{}
	for rule, hrefs := range actionExamples {
		for href := range strings.FieldsSeq(hrefs) {
			u := exampleURL(t, href)
			if got := new(Patterns).Action(u); got.Rule != rule {
				t.Errorf("%s: got %q; want rule %q", href, got, rule)
			}
			for _, a := range actionsOf(u) {
				ranks[a.rank] = true
			}
		}
	}
	rank := 0
	for _, kind := range actionTable {
		for line := range strings.Lines(strings.TrimSpace(kind.forms)) {
			rank++
			if !ranks[rank] {
				t.Errorf("no example has the form %s", strings.TrimSpace(line))
			}
		}
	}
}

func TestIncludeTakesInTheActionsThatItNames(t *testing.T) {
	for _, c := range []struct{ include, href, rule string }{
		{"/wiki/", "/wiki/A?action=history", "page_history"},
		{`index\.php`, "/index.php?title=A&oldid=7", "old_revision"},
		{"oldid=", "/index.php?title=A&oldid=7", ""},
		{"action=history", "/wiki/A?action=history", ""},
		{"/login", "/login?next=/a", ""},
		{"Spécial:", "/wiki/Spécial:Recherche", ""},
		{".", "/node/7/edit", ""},
		{"/node/.*", "/node/7/edit", ""},
	} {
		p, _ := NewPatterns([]string{c.include}, nil)
		if got := p.Action(exampleURL(t, c.href)); got.Rule != c.rule {
			t.Errorf("%s with include %s: got %q; want rule %q", c.href, c.include, got, c.rule)
		}
	}
}

func TestUntracked(t *testing.T) {
	for href, want := range map[string]string{
		"/a?msclkid=1":                         "/a",
		"/a?msclkid=1#/b?c=2":                  "/a#/b?c=2",
		"/a?b=2&MC_CID=1&mc_eid=2&a=%2f&_ga=3": "/a?b=2&a=%2f",
		"/a?ref=1&source=2&id=3&from=4&ga=_ga": "/a?ref=1&source=2&id=3&from=4&ga=_ga",
	} {
		if got := Untracked("http://a.example" + href); got != "http://a.example"+want {
			t.Errorf("%s: got %s; want %s", href, got, want)
		}
	}
}

func BenchmarkAction(b *testing.B) {
	p := new(Patterns)
	for b.Loop() {
		p.Action("https://a.example/news/2024/an-ordinary-page.html?page=2")
	}
}
