/* The plug-in's two entry points, and the factory that makes a provider for each session. */
#include "provider.h"

#include <clpool/version.h>
#include <stdlib.h>

CLPOOL_API OrtStatus *CreateEpFactories(const char *registered_name, const OrtApiBase *base,
                                        const OrtLogger *logger, OrtEpFactory **factories,
                                        size_t max_factories, size_t *factory_count);
CLPOOL_API OrtStatus *ReleaseEpFactory(OrtEpFactory *interface);

typedef struct factory {
    OrtEpFactory interface;
    clp_ort ort;
} factory;

static const char *get_name(const OrtEpFactory *interface)
{
    (void)interface;
    return CLP_ORT_PROVIDER_NAME;
}

static uint32_t get_vendor_id(const OrtEpFactory *interface)
{
    (void)interface;
    return 0;
}

static const char *get_version(const OrtEpFactory *interface)
{
    (void)interface;
    return clpool_version();
}

/* Tensors stay in host memory, so the provider attaches to the CPU whichever device computes. */
static OrtStatus *get_devices(OrtEpFactory *interface, const OrtHardwareDevice *const *hardware,
                              size_t hardware_count, OrtEpDevice **devices, size_t max_devices,
                              size_t *device_count)
{
    const OrtApi *api = CLP_ORT_OWNER(factory, interface)->ort.api;
    *device_count = 0;
    for (size_t i = 0; i < hardware_count && max_devices > 0; i++) {
        if (api->HardwareDevice_Type(hardware[i]) != OrtHardwareDeviceType_CPU)
            continue;
        CLP_ORT_TRY(api->GetEpApi()->CreateEpDevice(interface, hardware[i], NULL, NULL, devices));
        *device_count = 1;
        break;
    }
    return NULL;
}

static OrtStatus *create_provider(OrtEpFactory *interface, const OrtHardwareDevice *const *hardware,
                                  const OrtKeyValuePairs *const *metadata, size_t hardware_count,
                                  const OrtSessionOptions *options, const OrtLogger *logger,
                                  OrtEp **provider)
{
    (void)hardware;
    (void)metadata;
    (void)hardware_count;
    clp_ort ort = CLP_ORT_OWNER(factory, interface)->ort;
    ort.logger = logger;
    return clp_provider_create(&ort, options, provider);
}

static void release_provider(OrtEpFactory *interface, OrtEp *provider)
{
    (void)interface;
    clp_provider_destroy(provider);
}

static OrtStatus *no_data_transfer(OrtEpFactory *interface, OrtDataTransferImpl **transfer)
{
    (void)interface;
    *transfer = NULL;
    return NULL;
}

static bool is_stream_aware(const OrtEpFactory *interface)
{
    (void)interface;
    return false;
}

OrtStatus *CreateEpFactories(const char *registered_name, const OrtApiBase *base,
                             const OrtLogger *logger, OrtEpFactory **factories,
                             size_t max_factories, size_t *factory_count)
{
    (void)registered_name;
    const OrtApi *api = base->GetApi(CLP_ORT_API_VERSION);
    const clp_ort ort = {api ? api : base->GetApi(1), logger, base->GetVersionString()};
    if (!api)
        return clp_ort_fail(&ort, "clpool needs ONNX Runtime 1.%d or later, not %s",
                            CLP_ORT_API_VERSION, ort.version);
    if (max_factories < 1)
        return clp_ort_fail(&ort, "the runtime has no room for clpool's factory");
    factory *self = malloc(sizeof *self);
    if (!self)
        return clp_ort_fail(&ort, "out of memory");
    *self = (factory){
        .interface = {.ort_version_supported = CLP_ORT_API_VERSION,
                      .GetName = get_name,
                      .GetVendor = get_name,
                      .GetVendorId = get_vendor_id,
                      .GetVersion = get_version,
                      .GetSupportedDevices = get_devices,
                      .CreateEp = create_provider,
                      .ReleaseEp = release_provider,
                      .CreateDataTransfer = no_data_transfer,
                      .IsStreamAware = is_stream_aware},
        .ort = ort,
    };
    factories[0] = &self->interface;
    *factory_count = 1;
    return NULL;
}

OrtStatus *ReleaseEpFactory(OrtEpFactory *interface)
{
    free(CLP_ORT_OWNER(factory, interface));
    return NULL;
}
