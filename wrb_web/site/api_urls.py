from django.urls import path
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer
from drf_spectacular.views import SpectacularAPIView

from wrb_web.accounts.access import public

_FORMATS = [OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer]

urlpatterns = [path("schema/", public(SpectacularAPIView.as_view(renderer_classes=_FORMATS)), name="schema")]
