package model

import (
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
)

func TestOnlyAgesAndClocksAreNoise(t *testing.T) {
	first := time.Date(2025, 3, 1, 23, 59, 58, 0, time.UTC)
	second := time.Date(2025, 3, 3, 8, 41, 7, 0, time.UTC)
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"Generated at 23:59:57", "Generated at 08:41:06", true},
		{"Generated at 6:59:57 PM", "Generated at 3:41:06 AM", true},
		{"Generated at 05:29:57", "Generated at 14:11:06", true},
		{"Made 2025-03-01T23:59:59.120Z here", "Made 2025-03-03T08:35:04.9Z here", true},
		{"Served Sat, 1 Mar 2025 23:59:59 GMT", "Served Mon, 3 Mar 2025 08:41:04 GMT", true},
		{"Stand 02.03.2025, 00:59:58", "Stand 03.03.2025, 09:41:07", true},
		{"Printed March 1, 2025 at 18:59:58", "Printed March 3, 2025 at 03:41:07", true},
		{"Posted a minute ago", "Posted 3 hours ago", true},
		{"Published 2025-03-01 23:58:30", "Published 2025-03-01 23:58:30", true},
		{"Tenders close at 2031-03-01 17:00:00", "Tenders close at 2031-01-15 09:00:00", false},
		{"Tenders close at 2031-03-01 23:59:59", "Tenders close at 2031-03-03 08:41:07", false},
		{"Doors open at 17:00:00", "Doors open at 09:40:00", false},
		{"The record is 02:14:25", "The record is 02:14:23", false},
		{"The train leaves at 23:59", "The train leaves at 08:41", false},
		{"Due on 2025-03-01", "Due on 2025-03-03", false},
		{"Founded 10 years ago", "Founded 20 years ago", false},
		{"12 left at 23:59:57", "11 left at 08:41:06", false},
	} {
		a, _ := Content{Text: c.a}.Hashes(first)
		b, _ := Content{Text: c.b}.Hashes(second)
		if same := fresh.SameHash(a, b); same != c.same {
			t.Errorf("%q and %q: same is %t", c.a, c.b, same)
		}
	}
}

func TestHashesFollowWhatThePageSays(t *testing.T) {
	records := func(id int) []Record { return []Record{{Fields: map[string]any{"id": id}}} }
	contentHashes, rowHashes := map[string]bool{}, map[string]bool{}
	add := func(c Content, wantNewContent bool) {
		contentHash, rowHash := c.Hashes(time.Time{})
		if contentHashes[contentHash] == wantNewContent || rowHashes[rowHash] {
			t.Errorf("%+v: its content hash is known: %t, and its row hash: %t",
				c, contentHashes[contentHash], rowHashes[rowHash])
		}
		contentHashes[contentHash], rowHashes[rowHash] = true, true
	}
	for _, c := range []Content{
		{}, {Title: "a"}, {Text: "a"}, {Text: "a", Markdown: "[a](/1)"}, {Text: "a", Markdown: "[a](/2)"},
		{Fields: map[string]any{"a": 1}}, {Records: records(1)}, {Records: records(2)},
	} {
		add(c, true)
	}
	// These change the exported row, but are no edit of the page.
	for _, c := range []Content{
		{Lang: "en"}, {Canonical: "/"}, {Published: "2020-01-01"}, {Modified: "2020-01-01"},
		{Author: "a"}, {Description: "a"}, {PageType: PageTypeListing},
		{Text: "an advertisement", Records: records(1)},
	} {
		add(c, false)
	}
}
