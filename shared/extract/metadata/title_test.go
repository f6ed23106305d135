package metadata

import "testing"

func titleOf(m Metadata) string { return m.Title }

func TestTitleLosesTheSitesName(t *testing.T) {
	check(t, pageURL, titleOf, [][2]string{
		{`<title>The weir | News | The Valley Post</title>`, "The weir"},
		{`<title>Valley Post » The weir</title>`, "The weir"},
		{`<title>Oars - Valley Post Forums</title>`, "Oars"},
		{`<title>River Times: daily - Oars</title><meta property=og:site_name content="River Times: daily">`, "Oars"},
		{`<title>Oars - Boats - River Times</title><meta property=og:title content=Oars>`, "Oars"},
		{`<title>River Times - Oars</title><h1><a href=/>River Times</a></h1>`, "Oars"},
		{`<title>Oars – River Times</title><h1 class=site-title>River Times</h1><h2>Oars</h2>`, "Oars"},
		{`<title>os — System calls — Tide 3.1 documentation</title><h1><code>os</code> — System calls<a href=#os>¶</a></h1>`, "os — System calls"},
		{`<title>Oars - River Times</title><header><h1>River Times</h1></header>`, "Oars"},
		{`<title>River Times - Oars</title><main><header><h1>Oars</h1></header></main>`, "Oars"},
		{`<title>Oars - River Times</title><h1>River Times</h1><h2>Oars</h2>`, "Oars"},
		{`<title>Index — Tide 3.1.2 documentation</title>`, "Index"},
		{`<title>mod_tide - Harbour HTTP サーバ バージョン 2.4</title>`, "mod_tide"},
		{`<title>Tidebase: Documentation: 18: SELECT</title><h2>SELECT</h2>`, "SELECT"},
		{`<title>港の図書館｜川新聞</title>`, "港の図書館"},
		{`<title>港口图书馆_新闻_河报</title>`, "港口图书馆"},
	})
}

func TestTitleKeepsItsOwnPunctuation(t *testing.T) {
	check(t, pageURL, titleOf, [][2]string{
		{`<title>Dover - Calais | Valley Post</title>`, "Dover - Calais"},
		{`<title>Dover - Calais</title><h1>Dover – Calais</h1>`, "Dover - Calais"},
		{`<title>Dover - Calais</title><meta property=og:site_name content="River Times">`, "Dover - Calais"},
		{`<title>The weir - a history</title>`, "The weir - a history"},
		{`<title>Leeds 2 - 1 York</title>`, "Leeds 2 - 1 York"},
		{`<title>Review: The Weir</title>`, "Review: The Weir"},
		{`<title>Input / Output</title>`, "Input / Output"},
		{`<title>Valley Post wins a prize</title>`, "Valley Post wins a prize"},
	})
}

func TestTitleAndHeadline(t *testing.T) {
	check(t, pageURL, titleOf, [][2]string{
		{`<title>Weir mended after floods</title><h1>The weir is mended after the floods</h1>`, "The weir is mended after the floods"},
		{`<title>Valley Post</title><h1>Oars<button>Copy</button></h1>`, "Oars"},
		{`<title>Valley Post</title><meta property=og:title content="Oars &amp;amp; sails">`, "Oars & sails"},
		{`<title>Boat hire</title><h1>Make every day an adventure</h1>`, "Boat hire"},
		{`<title>Partial Indexes</title><h1>1. Introduction</h1><h1>2. Creating Partial Indexes</h1>`, "Partial Indexes"},
		{`<title>Partial Indexes</title><h1>1. Using Partial Indexes</h1>`, "Partial Indexes"},
		{`<title>The limit of 2^32 rows</title><h1>The limit of 2<sup>32</sup> rows here</h1>`, "The limit of 2^32 rows"},
		{`<svg><title>Icon</title></svg><h1>Oars</h1>`, "Oars"},
	})
}

func TestTitleOfAHomePage(t *testing.T) {
	check(t, homeURL, titleOf, [][2]string{
		{`<title>Valley Post</title><h1>The weir is mended at last</h1>`, "Valley Post"},
		{`<title>Home | Valley Post</title>`, "Valley Post"},
		{`<title>River Times – News of the river</title><h1 class=site-title>River Times</h1>`, "River Times"},
	})
}
