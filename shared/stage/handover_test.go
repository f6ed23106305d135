package stage

import (
	"testing"

	"github.com/weftcrawl/weft/shared/model"
)

func TestAParcelComesOutOnceAndFreesItsRoom(t *testing.T) {
	h := handover{room: 1500, parcels: map[model.Message]*parcel{}}
	first, second := model.Message{Stage: model.Parse, Segment: "1"}, model.Message{Stage: model.Parse, Segment: "2"}
	p := &parcel{bodies: map[string][]byte{"digest": make([]byte, 1000)}}
	h.put(first, p)
	h.put(second, p)
	if h.take(second) != nil || h.take(model.Message{Stage: model.Dedup, Segment: "1"}) != nil {
		t.Error("a parcel came out that had no room, or that was for another stage")
	}
	if h.take(first) != p || h.take(first) != nil {
		t.Error("the parcel did not come out exactly once")
	}
	if h.put(second, p); h.take(second) != p {
		t.Error("the room was not given back")
	}
}
