package stage

import (
	"testing"

	"github.com/weftcrawl/weft/shared/model"
)

func TestAHandoffComesOutOnceAndFreesItsRoom(t *testing.T) {
	h := newHandoffs(1500)
	first, second := model.Message{Stage: model.Parse, Segment: "1"}, model.Message{Stage: model.Parse, Segment: "2"}
	p := &Handoff{Bodies: map[string][]byte{"digest": make([]byte, 1000)}}
	h.Put(first, p)
	h.Put(second, p)
	if h.take(second) != nil || h.take(model.Message{Stage: model.Dedup, Segment: "1"}) != nil {
		t.Error("a handoff came out that had no room, or that was for another stage")
	}
	if h.take(first) != p || h.take(first) != nil {
		t.Error("the handoff did not come out exactly once")
	}
	h.Put(second, p)
	if h.take(second) != p {
		t.Error("the room was not given back")
	}
}
