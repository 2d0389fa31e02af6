#include "buffer/window.h"

#include <inttypes.h>

static void buffer_free(void *data)
{
    SfBuffer *buffer = data;

    if (!buffer)
        return;
    sf_target_clear(&buffer->target);
    g_free(buffer->path);
    g_free(buffer->digest);
    g_free(buffer);
}

SfWindow *sf_window_new(int64_t number)
{
    SfWindow *window = g_new0(SfWindow, 1);

    window->number = number;
    window->buffers = g_ptr_array_new_with_free_func(buffer_free);
    return window;
}

SfBuffer *sf_window_add_buffer(SfWindow *window, int64_t slot, int64_t wave, const SfTarget *target)
{
    SfBuffer *buffer = g_new0(SfBuffer, 1);

    *buffer = (SfBuffer){
        .target = sf_target_copy(target), .window = window->number, .slot = slot, .wave = wave};
    if (slot >= window->buffers->len)
        g_ptr_array_set_size(window->buffers, (int)slot + 1);
    window->buffers->pdata[slot] = buffer;
    return buffer;
}

void sf_window_free(SfWindow *window)
{
    if (!window)
        return;
    g_ptr_array_unref(window->buffers);
    g_clear_pointer(&window->placement, g_byte_array_unref);
    g_free(window);
}

char *sf_buffer_name(const SfBuffer *buffer)
{
    return g_strdup_printf("%08" PRId64 "-%04" PRId64 "-%04" PRId64 "-%.80s-%s.csv", buffer->window,
                           buffer->wave, buffer->slot, buffer->target.object,
                           sf_operation_names[buffer->target.operation]);
}
