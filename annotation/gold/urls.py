from django.urls import path

from annotation.gold.views import evidence, joining, labelling, live, managing

app_name = "gold"
urlpatterns = [
    path("queue/", joining.queue, name="queue"),
    path("queue/consent/", joining.consent, name="consent"),
    path("queue/withdraw/", joining.withdraw, name="withdraw"),
    path("queue/hand-back/", joining.hand_back, name="hand-back"),
    path("queue/<uuid:campaign_id>/practice/", joining.practice, name="practice"),
    path("queue/<uuid:campaign_id>/start/", joining.start, name="start"),
    path("queue/seats/<uuid:seat_id>/", labelling.seat_page, name="seat"),
    path("queue/seats/<uuid:seat_id>/<slug:action>/", labelling.act, name="act"),
    path("queue/evidence/<uuid:key>/", evidence.evidence, name="evidence"),
    path("queue/evidence/<uuid:key>/forecast/<int:side>/<int:event>/", evidence.forecast, name="forecast"),
    path("queue/evidence/<uuid:key>/layer/", evidence.layer, name="layer"),
    path("queue/evidence/<uuid:key>/series/", evidence.series, name="series"),
    path("queue/evidence/<uuid:key>/nodes/<slug:name>/", evidence.node, name="node"),
    path("queue/evidence/<uuid:key>/nodes/<slug:name>/<int:index>/", evidence.node, name="frame"),
    path("queue/live/", live.waiting, name="waiting"),
    path("queue/live/<uuid:question_id>/", live.question_page, name="question"),
    path("campaigns/", managing.campaign_list, name="campaigns"),
    path("campaigns/new/", managing.new_campaign, name="new"),
    path("campaigns/judges/", managing.judges, name="judges"),
    path("campaigns/rubrics/<slug:name>/", managing.rubric_page, name="rubric"),
    path("campaigns/items/<uuid:item_id>/", managing.item_page, name="item"),
    path("campaigns/<uuid:campaign_id>/", managing.campaign_page, name="campaign"),
    path("campaigns/<uuid:campaign_id>/import/", managing.import_file, name="import"),
    path("campaigns/<uuid:campaign_id>/sheet/", managing.sheet, name="sheet"),
    path("campaigns/<uuid:campaign_id>/labels.<slug:form>", managing.export, name="export"),
]
