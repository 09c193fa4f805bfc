from django.urls import path
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer
from drf_spectacular.views import SpectacularAPIView

from wrb_web.accounts.access import public


class BearerToken(OpenApiAuthenticationExtension):
    """Describes tokens in the OpenAPI document. Defining the class registers it."""

    target_class = "wrb_web.accounts.api.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


_FORMATS = [OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer]

urlpatterns = [path("schema/", public(SpectacularAPIView.as_view(renderer_classes=_FORMATS)), name="schema")]
