package stage

import (
	"testing"

	"weft/shared/crawl"
)

func TestAParcelComesOutOnceAndFreesItsRoom(t *testing.T) {
	h := handover{room: 1500, parcels: map[crawl.Message]*parcel{}}
	first, second := crawl.Message{Stage: crawl.Parse, Segment: "1"}, crawl.Message{Stage: crawl.Parse, Segment: "2"}
	p := &parcel{bodies: map[string][]byte{"digest": make([]byte, 1000)}}
	h.put(first, p)
	h.put(second, p)
	if h.take(second) != nil || h.take(crawl.Message{Stage: crawl.Dedup, Segment: "1"}) != nil {
		t.Error("a parcel came out that had no room, or that was for another stage")
	}
	if h.take(first) != p || h.take(first) != nil {
		t.Error("the parcel did not come out exactly once")
	}
	if h.put(second, p); h.take(second) != p {
		t.Error("the room was not given back")
	}
}
