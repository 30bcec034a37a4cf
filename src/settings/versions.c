#include "settings/versions.h"

#include "settings/table.h"

void settings_upgrade(Settings *settings, int version) {
    for (size_t i = 0; i < settings->layers.count; i++) {
        LayerSettings *layer = &settings->layers.items[i];
        layer->styled_in = layer->style != UNSET ? version : 0;
        for (const Setting *row = LAYER_TABLE.rows; row < LAYER_TABLE.rows + LAYER_TABLE.count; row++) {
            int *choice = row->since > version ? setting_field(row, layer) : NULL;
            if (choice && *choice == UNSET && layer->style != UNSET) {
                *choice = false;
            }
        }
    }
    settings->version = FORMAT_VERSION;
}
