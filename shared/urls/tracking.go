package urls

import "strings"

// trackers are the parameters, in lower case, that advertising, mail and analytics services add to a link, and that
// never choose what a page shows. Words that a site may use for its own ends, such as ref and source, are not here.
var trackers = set(`
	gclsrc dclid gbraid wbraid gad_source gad_campaignid srsltid _ga _gl
	msclkid yclid ysclid ymclid _openstat twclid ttclid li_fat_id igshid igsh mibextid rdt_cid sccid epik
	fb_action_ids fb_action_types irclickid cjevent ef_id s_kwcid
	mc_cid mc_eid mkt_tok _hsenc _hsmi __hstc __hssc __hsfp hsctatracking _kx ck_subscriber_id
	hsa_acc hsa_ad hsa_cam hsa_grp hsa_kw hsa_mt hsa_net hsa_src hsa_tgt hsa_ver
	vero_id vero_conv oly_anon_id oly_enc_id ml_subscriber ml_subscriber_hash elqtrackid _branch_match_id
	pk_campaign pk_kwd pk_keyword pk_source pk_medium pk_content pk_cid piwik_campaign piwik_kwd
	mtm_campaign mtm_kwd mtm_keyword mtm_source mtm_medium mtm_content mtm_cid mtm_group mtm_placement`)

// Untracked returns u without the well-known tracking parameters that a canonical URL may still have. Canonical must
// keep them, because stored URLs have them and are looked up by their canonical spelling.
func Untracked(u string) string {
	u, route := splitAt(u, '#')
	return dropParams(u, func(name string) bool { return trackers[strings.ToLower(name)] }) + route
}
